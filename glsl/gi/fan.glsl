// The rays of the probes. The uniforms come from `Fan`.
#include "gi/tables.glsl"

uniform int ray_count;
uniform sampler2D spiral, turns;

vec3 spiral_ray(int ray) { return texelFetch(spiral, ivec2(ray, 0), 0).xyz; }

vec3 turned(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }

// From the spiral to the world.
mat3 probe_turn(int probe) {
    vec4 q = entry(turns, probe);
    return mat3(turned(q, vec3(1, 0, 0)), turned(q, vec3(0, 1, 0)), turned(q, vec3(0, 0, 1)));
}

// The surfel that a ray meets. Links are in rows of 4096.
int linked_surfel(sampler2D links, int probe, int ray) {
    int index = probe * ray_count + ray;
    return int(texelFetch(links, ivec2(index & 4095, index >> 12), 0).r);
}
