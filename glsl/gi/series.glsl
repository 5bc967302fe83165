// The limit of the bounces, which soon form a geometric series (Aitken's delta squared). The rounds
// are two apart, since light that goes to and fro between two walls comes in alternate rounds.
vec4 pixel(vec4 oldest, vec4 older, vec4 newest) {
    vec3 gain = max(newest.rgb - older.rgb, 0.0);
    // Where light is still arriving the ratio passes 1. The cap is that of an albedo of 0.95.
    vec3 ratio = min(gain / max(older.rgb - oldest.rgb, 1e-30), 0.9);
    return vec4(newest.rgb + gain * ratio / (1.0 - ratio), 0);
}
