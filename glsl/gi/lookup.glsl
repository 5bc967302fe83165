// Blending the eight probes around a point. The uniforms come from `ProbeVolume`.
#include "gi/coefficients.glsl"
#include "gi/lattice.glsl"

struct LeakControl {
    bool normal_weights;  // fade out probes behind the surface
    bool visibility;      // leave out probes that cannot see the point
    float offset;         // in probe spacings, off the surface
    bool bend;            // lean that offset toward a direction known to be open
};
uniform LeakControl control;
uniform sampler2D places, nearness;

const float MAP_SIDE = 16.0;

// The spacing over the distance to what the probe sees that way: its mean and deviation.
vec2 nearness_toward(int probe, vec3 way) {
    vec2 folded = way.xz / max(abs(way.x) + abs(way.y) + abs(way.z), 1e-30);
    vec2 sides = 2.0 * step(0.0, folded) - 1.0;
    folded = way.y < 0.0 ? (1.0 - abs(folded.yx)) * sides : folded;
    vec2 texel = vec2(table_texel(probe)) * MAP_SIDE + 0.5 + (0.5 * folded + 0.5) * (MAP_SIDE - 1.0);
    return textureLod(nearness, texel / vec2(textureSize(nearness, 0)), 0.0).rg;
}

// It falls steeply behind a wall but never to 0, so the least hidden probes win if all are hidden.
float seen(int probe, vec3 way) {
    vec2 near = nearness_toward(probe, way);
    float behind = length(way) / probe_spacing() * (near.x + 0.5 * near.y);
    float x = 1.0 / (1.0 + square(square(min(behind, 8.0))));
    return square(square(x));
}

// `open` is a unit vector from the point into free space.
vec3 blended_irradiance(vec3 point, vec3 normal, vec3 open) {
    float reach = control.offset * probe_spacing();
    vec3 tested = point + reach * (control.bend ? normalize(normal + 1.5 * open) : normal);
    vec3 counts = lattice.core + 2.0 * lattice.rings;
    vec3 at = clamp(lattice_coordinate(point + reach * normal) + lattice.rings, vec3(0), counts - 1.0);
    vec3 low = min(floor(at), counts - 2.0), along = at - low;
    float weights[9] = irradiance_weights(normal);
    vec4 sum = vec4(0);
    for (int i = 0; i < 8; i++) {
        vec3 corner = vec3(i & 1, (i >> 1) & 1, i >> 2), index = low + corner;
        int probe = int(index.x + counts.x * (index.y + counts.y * index.z));
        vec4 place = entry(places, probe);
        // On a cell's face, the far probes still count for a little, in case the near ones are hidden.
        vec3 share = max(mix(1.0 - along, along, corner), 1e-3);
        float weight = share.x * share.y * share.z * place.w;
        // Flat for all probes in front, or a wall would show a dimple under each.
        vec3 toward = place.xyz - point;
        float cosine = dot(toward, normal) * inversesqrt(max(dot(toward, toward), 1e-30));
        if (control.normal_weights) weight *= square(smoothstep(-0.5, 0.1, cosine)) + 1e-3;
        if (control.visibility) weight *= seen(probe, tested - place.xyz) * 1e10;
        sum += weight * vec4(probe_irradiance(probe, weights), 1);
    }
    return sum.rgb / max(sum.a, 1e-36);
}
