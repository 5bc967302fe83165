// Substance B as glazed ridges, lit from the upper left.
in vec2 uv;
out vec4 result;
uniform sampler2D amounts;                       // @repeat
uniform vec3 valley = vec3(0.004, 0.03, 0.07);   // @color
uniform vec3 inner = vec3(1.0, 0.5, 0.1);        // @color
uniform vec3 outer = vec3(0.03, 0.6, 0.6);       // @color
uniform float height = 14.0;                     // @range(0, 40)

vec2 at(float x, float y) { return texture(amounts, uv + vec2(x, y) / vec2(textureSize(amounts, 0))).rg; }

void main() {
    vec2 slope = vec2(at(-0.7, 0).y - at(0.7, 0).y, at(0, -0.7).y - at(0, 0.7).y);
    vec3 normal = normalize(vec3(0.7 * height * slope, 1)), light = normalize(vec3(-0.5, 0.6, 0.7));
    vec3 ridge = mix(inner, outer, smoothstep(0.1, 0.4, length((uv - 0.5) * vec2(1, 0.6))));
    float share = smoothstep(0.1, 0.24, at(0, 0).y);
    float gloss = pow(max(dot(normal, normalize(light + vec3(0, 0, 1))), 0.0), 50.0);
    vec3 color = mix(valley, ridge, share) * (0.15 + 0.9 * max(dot(normal, light), 0.0));
    result = vec4(color + 0.45 * gloss * share, 1);
}
