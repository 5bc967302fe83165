// Projects the radiance along each probe's rays onto nine harmonics.
#include "gi/fan.glsl"
#include "lib/harmonics.glsl"

out vec4 harmonics0, harmonics1, harmonics2, harmonics3, harmonics4, harmonics5, harmonics6;
uniform sampler2D places, facings, links, radiance;
uniform int stride;  // takes only every so many rays

void main() {
    int probe = table_index(ivec2(gl_FragCoord.xy));
    int count = entry(places, probe).w > 0.0 ? ray_count / stride : 0;
    vec3 facing = entry(facings, probe).xyz;
    mat3 turn = probe_turn(probe);
    vec3 c[9] = vec3[9](vec3(0), vec3(0), vec3(0), vec3(0), vec3(0), vec3(0), vec3(0), vec3(0), vec3(0));
    vec4 facing_sum = vec4(0);
    for (int i = 0; i < ray_count / stride; i++) {
        int ray = i * stride + stride / 2;
        vec3 way = turn * spiral_ray(ray), light = entry(radiance, linked_surfel(links, probe, ray)).rgb;
        float basis[9] = harmonics(way);
        for (int k = 0; k < 9; k++) c[k] += light * basis[k];
        facing_sum += max(dot(way, facing), 0.0) * vec4(light, 1);
    }
    for (int k = 0; k < 9; k++) c[k] *= count > 0 ? 4.0 * PI / float(count) : 0.0;

    // Nine terms let up to 9% of a source round a surface's horizon: a halo around each window and
    // patch of sun. Most who ask a probe beside a surface face as that does, so its irradiance
    // that way is made exact, by adding the lobe x (1 + x) / 2 of the cosine x to that direction.
    if (count > 0 && facing_sum.a > 0.0) {
        float basis[9] = harmonics(facing);
        vec3 error = PI * facing_sum.rgb / facing_sum.a;
        for (int k = 0; k < 9; k++) error -= c[k] * (basis[k] * cosine_lobe(k));
        for (int k = 0; k < 9; k++) {
            c[k] += error * (basis[k] * 4.0 * PI / (k < 4 ? 6.0 : 15.0) / cosine_lobe(k));
        }
    }
    harmonics0 = vec4(c[0], c[7].r);
    harmonics1 = vec4(c[1], c[7].g);
    harmonics2 = vec4(c[2], c[7].b);
    harmonics3 = vec4(c[3], c[8].r);
    harmonics4 = vec4(c[4], c[8].g);
    harmonics5 = vec4(c[5], c[8].b);
    harmonics6 = vec4(c[6], 0);
}
