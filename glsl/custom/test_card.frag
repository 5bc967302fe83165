// Colours, edges and fine lines, to try a filter on.
in vec2 uv;
out vec4 result;
uniform vec2 resolution;

void main() {
    vec2 p = (uv - 0.5) * resolution / resolution.y;
    vec3 hue = 0.5 + 0.45 * cos(6.2832 * (floor(uv.x * 8.0) / 8.0 - vec3(0, 1, 2) / 3.0));
    float chequer = mod(floor(p.x * 12.0) + floor(p.y * 12.0), 2.0);
    vec3 rings = vec3(step(0.0, cos(500.0 * dot(p, p))));
    result = vec4(length(p) < 0.3 ? rings : hue * (0.7 + 0.3 * chequer), 1);
}
