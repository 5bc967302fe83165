// Microfacet reflection. `alpha` is the square of a material's roughness.
#include "lib/maths.glsl"

vec3 schlick(vec3 head_on, float cosine) {
    return head_on + (1.0 - head_on) * fifth_power(1.0 - saturate(cosine));
}

// The density of facets that face this way (GGX; Walter et al. 2007).
float ggx_distribution(float n_dot_h, float alpha) {
    return square(alpha / (square(n_dot_h * alpha) + max(1.0 - n_dot_h * n_dot_h, 0.0))) / PI;
}

// Height-correlated Smith masking (Heitz 2014), over 4 n.l n.v.
float ggx_visibility(float n_dot_l, float n_dot_v, float alpha) {
    float view = n_dot_l * sqrt(mix(n_dot_v * n_dot_v, 1.0, alpha * alpha));
    float light = n_dot_v * sqrt(mix(n_dot_l * n_dot_l, 1.0, alpha * alpha));
    return 0.5 / max(view + light, 1e-7);
}

// Distribution times visibility, for a light whose angular radius has the tangent `width`. Half of
// that angle adds to the facets' spread, which keeps the highlight's energy.
float ggx_lobe(float n_dot_l, float n_dot_v, float n_dot_h, float width, float alpha) {
    float spread2 = clamp(alpha * alpha + 0.25 * width * width, 4e-6, 1.0), cosine2 = square(saturate(n_dot_h));
    float facets = spread2 / (PI * square(cosine2 * spread2 + max(1.0 - cosine2, 0.0)));
    return facets * ggx_visibility(max(n_dot_l, 0.0), max(n_dot_v, 1e-3), alpha);
}

// Radiance toward the eye for unit irradiance from such a light.
vec3 highlight(vec3 normal, vec3 to_eye, vec3 to_light, float width, float alpha, vec3 head_on) {
    vec3 halfway = (to_eye + to_light) * inversesqrt(max(2.0 + 2.0 * dot(to_eye, to_light), 1e-9));
    float n_dot_l = saturate(dot(normal, to_light));
    float facets = ggx_lobe(n_dot_l, dot(normal, to_eye), dot(normal, halfway), width, alpha);
    return schlick(head_on, dot(to_eye, halfway)) * (facets * n_dot_l);
}
