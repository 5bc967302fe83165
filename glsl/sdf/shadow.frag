// One light's soft shadow: the least share of a cone toward the light that the field leaves
// clear, and black on a hit (Quilez 2008).
//
// With SURVEY it writes a mask of the lit points whose rays meet a box or a plane.
#include "lib/lights.glsl"
#include "lib/receivers.glsl"
#include "sdf/field.glsl"

uniform Light light;
uniform vec4 channel;  // 1 in the channel that this light fills
uniform float care;    // more takes shorter steps through a penumbra

in vec2 uv;
out vec4 result;

// Less of the cone than this counts as none.
const float BLACK = 0.02;

struct Cone {
    vec3 origin, direction;
    float lift;     // of the origin above its surface
    float opening;  // the radius gained for each metre
    float reach;
    bool faces;     // the light would reach it, but for shadows
    float clear;
    // Of the march through one box:
    bool going;
    float t, end, step_factor;
    int steps;
};

Cone toward_light(Receiver receiver) {
    float lift = max(0.5 * receiver.footprint, 50.0 * sdf_grain(receiver.point));
    vec3 origin = receiver.point + receiver.normal * lift;
    Arrival arriving = arrival(light, origin);
    // The bulb may be a shape of the scene, so the ray stops short of it.
    float reach = min(arriving.distance - 1.05 * light.size - lift, 1e3 * (sdf_size + length(origin)));
    bool faces = receiver.there && dot(receiver.normal, arriving.toward) > -0.1
        && greatest(arriving.irradiance) > 0.0;
    bool lit = faces && sdf_with_planes(SDF_NOTHING, origin).distance > 0.0
        && sdf_first_plane(origin, arriving.toward).w > reach;
    // The penumbra lies wholly outside the hard shadow, and is as wide as the light appears.
    float opening = clamp(2.0 * arriving.width, 1e-3, 1.0);
    return Cone(origin, arriving.toward, lift, opening, reach, faces, float(lit), false, 0.0, 0.0, 0.0, 0);
}

void enter(inout Cone cone, SdfRegion region) {
    float widest = cone.opening * min(sdf_farthest(region, cone.origin), cone.reach);
    vec2 box = sdf_span(region, cone.origin, cone.direction, widest);
    cone.t = max(box.x, 0.0);
    cone.end = min(box.y, cone.reach);
    cone.going = region.step_factor > 0.0 && cone.t < cone.end && cone.clear > BLACK;
    cone.step_factor = region.step_factor;
    cone.steps = 0;
}

void advance(inout Cone cone, float distance) {
    float radius = max(min(cone.opening * cone.t, cone.reach - cone.t), 1e-20);
    // A ray that starts in a crease is near a surface without having hit it. One that runs out of
    // steps has not been shown to reach the light.
    bool blocked = distance <= min(0.1 * cone.lift, 0.02 * cone.t) || ++cone.steps >= sdf_steps;
    cone.clear = blocked ? 0.0 : min(cone.clear, distance / radius);
    // The least of widely spaced samples shows as bands, so steps shorten in a penumbra.
    cone.t += min(distance * cone.step_factor, max(distance - 0.5 * radius, distance * 4.0 / care));
    cone.going = cone.t < cone.end && cone.clear > BLACK;
}

SdfSample rest(vec3 p) { return sdf_tree(p, true); }

#ifdef SURVEY
#define MARCH(part, region) enter(cone, region); marches = marches || cone.going;
#else
#define MARCH(part, region) enter(cone, region); if (cone.going) do advance(cone, part(cone.origin + cone.direction * cone.t).distance); while (cone.going);
#endif

void main() {
    Cone cone = toward_light(receiver_at(uv));
    bool marches = false;
    SDF_EACH_PART(MARCH)
    MARCH(rest, sdf_rest)
    result = 1.0 - channel * (1.0 - smoothstep(BLACK, 1.0, cone.clear));
#ifdef SURVEY
    gl_FragDepth = marches || (cone.faces && cone.clear == 0.0) ? 0.0 : 1.0;
#endif
}
