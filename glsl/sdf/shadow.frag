// One light's soft shadow: the least share of a cone toward the light that the field leaves
// clear, and black on a hit (Quilez 2008).
#include "lib/lights.glsl"
#include "lib/receivers.glsl"
#include "sdf/field.glsl"

uniform Light light;
uniform vec4 channel;  // 1 in the channel that this light fills
uniform float care;    // samples across a penumbra

in vec2 uv;
out vec4 result;

float visibility(Receiver receiver) {
    float lift = max(0.5 * receiver.footprint, 50.0 * sdf_grain(receiver.point));
    vec3 origin = receiver.point + receiver.normal * lift;
    Arrival arriving = arrival(light, origin);
    vec3 direction = arriving.toward;
    // The bulb may be a shape of the scene, so the ray stops short of it.
    float bulb = light.place.w > 0.0 ? arriving.distance - 1.05 * light.size - lift : SDF_NOWHERE;
    float reach = min(bulb, 1e3 * (sdf_extent.size + length(origin)));
    bool lit = receiver.there && dot(receiver.normal, direction) > -0.1
        && greatest(arriving.irradiance) > 0.0
        && sdf_with_planes(SDF_NOTHING, origin).distance > 0.0
        && sdf_first_plane(origin, direction).w > reach;

    // The penumbra lies wholly outside the hard shadow, and is as wide as the light appears.
    float opening = clamp(2.0 * arriving.width, 1e-3, 1.0);
    vec3 farthest = max(abs(sdf_extent.low - origin), abs(sdf_extent.high - origin));
    vec2 box = sdf_span(origin, direction, opening * min(length(farthest), reach));
    float t = max(box.x, 0.0), end = min(box.y, reach), clear = 1.0;
    bool going = lit && t < end;
    int steps = 0;
    do {
        vec3 p = origin + direction * t;
        float d = sdf_tree(p).distance;
        float radius = max(min(opening * t, bulb - t), 1e-20);
        clear = going ? min(clear, d < 0.1 * lift ? 0.0 : d / radius) : clear;
        // The least of widely spaced samples shows as bands, so steps shorten in a penumbra.
        t += min(sdf_safe_step(p, d), max(d - 0.5 * radius, d * 4.0 / care));
        going = going && t < end && clear > 0.02;
    } while (++steps < sdf_extent.steps && going);
    // A ray that runs out of steps has not been shown to reach the light.
    return lit && !going ? smoothstep(0.02, 1.0, clear) : 0.0;
}

void main() { result = 1.0 - channel * (1.0 - visibility(receiver_at(uv))); }
