in vec2 uv;
out vec4 result;
uniform sampler2D image, span;
uniform bool near_is_bright;

void main() {
    vec2 range = texelFetch(span, ivec2(0), 0).rg;
    float value = texture(image, uv).r;
    if (near_is_bright) {
        // By inverse depth, or a floor that reaches the horizon would take all the greys.
        vec2 inverse = 1.0 / range;
        float share = (1.0 / value - inverse.y) / max(inverse.x - inverse.y, 1e-4 * inverse.x);
        result = vec4(vec3(value > 0.0 ? mix(0.2, 1.0, clamp(share, 0.0, 1.0)) : 0.0), 1);
    } else {
        // An even image has no range, and shows its value.
        bool even = range.y - range.x < 1e-6 * abs(range.y) + 1e-12;
        result = vec4(vec3(even ? value : (value - range.x) / (range.y - range.x)), 1);
    }
}
