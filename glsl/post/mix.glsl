// MODE: 0 mix, 1 add, 2 multiply, 3 screen, 4 difference, 5 over.
uniform float factor;

vec4 pixel(vec4 a, vec4 b, vec4 mask) {
    float share = factor * mask.r;
    if (MODE == 0) return mix(a, b, share);
    if (MODE == 5) {
        float top = b.a * share, covered = top + a.a * (1.0 - top);
        return vec4(mix(a.rgb, b.rgb, covered > 0.0 ? top / covered : 0.0), covered);
    }
    vec3 blended = MODE == 1 ? a.rgb + b.rgb
        : MODE == 2 ? a.rgb * b.rgb
        : MODE == 3 ? a.rgb + b.rgb - a.rgb * b.rgb
        : abs(a.rgb - b.rgb);
    return vec4(mix(a.rgb, blended, share), a.a);
}
