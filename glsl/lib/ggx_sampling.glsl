#include "lib/brdf.glsl"

// The i-th of `count` facet normals around +z, spread as the GGX distribution times their cosine.
vec3 ggx_facet(int i, int count, float alpha) {
    float share = (float(i) + 0.5) / float(count), turn = TAU * fract(float(i) * 0.618034);
    float cosine2 = (1.0 - share) / (1.0 + (alpha * alpha - 1.0) * share);
    return vec3(sqrt(max(1.0 - cosine2, 0.0)) * vec2(cos(turn), sin(turn)), sqrt(cosine2));
}
