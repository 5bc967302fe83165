in vec3 world;
out vec4 result;
uniform float stripes = 10.0; // @range(1, 40) For each metre.

void main() {
    result = vec4(0.5 + 0.5 * cos(stripes * world), 1);
}
