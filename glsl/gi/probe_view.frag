// The surfel of one probe's nearest ray, for each latitude and longitude.
#include "gi/fan.glsl"
#include "lib/environment.glsl"

in vec2 uv;
out vec4 result;
uniform sampler2D links, samples, normals, albedos, radiance;
uniform vec3 box[2];
uniform int probe, show;

// The spiral's rays are in the order of their z, so the nearest is among a few around that place.
int nearest_ray(vec3 way) {
    int middle = int(0.5 * (1.0 - way.z) * float(ray_count)), reach = int(1.5 * sqrt(float(ray_count)));
    int nearest = 0;
    float best = -1.0;
    for (int ray = max(middle - reach, 0); ray < min(middle + reach, ray_count); ray++) {
        float cosine = dot(way, spiral_ray(ray));
        nearest = cosine > best ? ray : nearest;
        best = max(best, cosine);
    }
    return nearest;
}

void main() {
    int surfel = linked_surfel(links, probe, nearest_ray(environment_direction(uv) * probe_turn(probe)));
    vec4 place = entry(samples, surfel);
    vec3 shown[5] = vec3[5](
        entry(radiance, surfel).rgb,
        entry(albedos, surfel).rgb,
        place.a * (0.5 + 0.5 * entry(normals, surfel).xyz),
        place.a * clamp((place.xyz - box[0]) / (box[1] - box[0]), 0.0, 1.0),
        vec3(1.0 - place.a));
    result = vec4(shown[show], 1);
}
