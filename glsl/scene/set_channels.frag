#include "lib/read_layers.glsl"

in vec2 uv;
out vec4 normal_roughness;
out vec4 albedo_metalness;
out vec4 emission;
out float occlusion;
uniform sampler2D new_normal, new_albedo, new_roughness, new_metalness, new_emission, new_occlusion;

void main() {
    Surface s = surface_at(uv);
#ifdef NEW_NORMAL
    s.normal = texture(new_normal, uv).xyz;
#endif
#ifdef NEW_ALBEDO
    s.albedo = texture(new_albedo, uv).rgb;
#endif
#ifdef NEW_ROUGHNESS
    s.roughness = clamp(texture(new_roughness, uv).r, 0.0, 1.0);
#endif
#ifdef NEW_METALNESS
    s.metalness = clamp(texture(new_metalness, uv).r, 0.0, 1.0);
#endif
#ifdef NEW_EMISSION
    s.emission = texture(new_emission, uv).rgb;
#endif
#ifdef NEW_OCCLUSION
    s.occlusion = texture(new_occlusion, uv).r;
#endif
    float there = sign(s.depth);
    normal_roughness = there * vec4(s.normal, s.roughness);
    albedo_metalness = there * vec4(s.albedo, s.metalness);
    emission = there * vec4(s.emission, 0);
    occlusion = s.occlusion;
}
