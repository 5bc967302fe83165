in vec2 uv;
out vec4 result;
uniform sampler2D image;  // @optional
uniform float glow = 0.5; // @range(0, 1) How much of the gradient to add.

void main() {
    result = vec4(texture(image, uv).rgb + glow * vec3(uv, 0.5), 1);
}
