// One axis of an edge-keeping depth filter, whose reach is set in the world.
//
// NARROW 0: bilateral, Gaussian in distance and in depth difference (Green 2010).
// NARROW 1: narrow-range (Truong and Yuksel 2018).
#include "lib/camera.glsl"

out float result;
uniform sampler2D depth;
uniform Camera camera;
uniform vec2 resolution;
uniform vec2 axis;
uniform float radius;     // metres
uniform float tolerance;  // metres of depth

float depth_at(vec2 pixel) {
    return texelFetch(depth, ivec2(clamp(pixel, vec2(0.5), resolution - 0.5)), 0).r;
}

void main() {
    float centre = depth_at(gl_FragCoord.xy);
    // A fixed number of taps costs the same at any zoom. Later rounds fill the gaps between them.
    float stride = radius * pixels_per_metre(camera, resolution.y, max(centre, 1e-9)) / float(TAPS);
    float sum = 0.0, total = 1.0;
    vec2 last = vec2(0);  // the latest accepted difference on each side
    for (int i = 1; i <= TAPS; i++) {
        vec2 offset = axis * round(float(i) * stride);
        vec2 pair = vec2(depth_at(gl_FragCoord.xy + offset), depth_at(gl_FragCoord.xy - offset));
        vec2 gap = pair - centre;
        float nearness = exp(-2.0 * float(i * i) / float(TAPS * TAPS));
#if NARROW
        // The range follows the accepted samples, so that a steep surface is not taken for an edge.
        // Empty pixels are as far as can be.
        gap = mix(gap, vec2(1e9), equal(pair, vec2(0)));
        bool in_front = any(lessThan(gap, min(last, 0.0) - tolerance));
        bvec2 behind = greaterThan(gap, max(last, 0.0) + tolerance);
        gap = mix(gap, vec2(0.35 * tolerance), behind);
        if (!in_front) last = mix(gap, last, behind);
        vec2 weight = vec2(in_front ? 0.0 : nearness);
#else
        vec2 weight = nearness * exp(gap * gap * (-1.0 / (tolerance * tolerance))) * sign(pair);
#endif
        sum += dot(weight, gap);
        total += weight.x + weight.y;
    }
    result = centre > 0.0 ? centre + sum / total : 0.0;
}
