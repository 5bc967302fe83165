// The probes' rays against an SDF: a row for each probe and a column for each ray.
#include "gi/fan.glsl"
#include "gi/lattice.glsl"
#include "sdf/trace.glsl"

out float travel;  // negative for the sky
out vec4 facing;   // the normal toward the ray; 1 if that is the inside
out vec4 paint;    // the root of the albedo; 1 if a wall parts the hit from its surfel's middle
out vec4 glow;     // the emission over a shared scale; that scale in quarter stops
uniform sampler2D places;
uniform int first_probe;
uniform float surfels_per_cell;

bool parted(vec3 point, vec3 normal) {
    vec3 cell = floor(lattice_coordinate(point) * surfels_per_cell);
    vec3 inward = lattice_point((cell + 0.5) / surfels_per_cell) - point;
    inward -= normal * dot(inward, normal);
    vec3 start = point + normal * (0.03 * probe_spacing());
    float clearance = 1.0;
    for (int i = 1; i <= 3 + sdf_zero; i++) {
        clearance = min(clearance, sdf_sample(start + inward * (float(i) / 3.0)).distance);
    }
    return clearance < 0.0;
}

void main() {
    int probe = first_probe + int(gl_FragCoord.y);
    SdfHit hit = sdf_trace(entry(places, probe).xyz, probe_turn(probe) * spiral_ray(int(gl_FragCoord.x)));
    vec3 normal = hit.inside ? -hit.normal : hit.normal;
    float stops = clamp(ceil(4.0 * log2(max(greatest(hit.emission), 1e-9))) + 128.0, 0.0, 255.0);
    // The inside of a solid is black, so a probe that is left there leaks no light.
    float outside = float(!hit.inside);
    travel = hit.found || hit.inside ? max(hit.distance, 0.0) : -1.0;
    facing = vec4((128.0 + 127.0 * normal) / 255.0, hit.inside);
    paint = vec4(outside * sqrt(hit.albedo), parted(hit.point, normal));
    glow = vec4(outside * hit.emission / exp2(stops / 4.0 - 32.0), stops / 255.0);
}
