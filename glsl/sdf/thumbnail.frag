// A small picture of an SDF. Every kind of tree compiles its own, and compiling takes far longer
// than drawing, so the code is kept short: the loop that marches goes on to sample the normal, and
// the shading is plain.
#include "sdf/view.glsl"

uniform vec4 stage;  // the centre and radius of a ball in which endless shapes fade out

in vec2 uv;
out vec4 result;

void main() {
    PixelRay ray = pixel_ray(uv);
    float end = distance(ray.origin, stage.xyz) + stage.w, close = 1e-3 * end;
    float t = max(end - 2.0 * stage.w, 0.0);
    vec3 gradient = vec3(0), p;
    SdfSample s;
    int steps = 0, corner = -1;  // it counts up once the ray has arrived
    do {
        vec3 offset = corner < 0 ? vec3(0) : sdf_tetrahedron(corner);
        p = ray.origin + ray.direction * t;
        s = sdf_sample(p + offset * close);
        gradient += offset * s.distance;
        if (corner >= 0 || s.distance < close || ++steps >= sdf_steps) corner++;
        else t += s.distance * sdf_step_factor;
    } while (corner < 4 && t < end);

    vec3 normal = mat3(camera.view_from_world) * sdf_direction(gradient / close);
    float light = 0.22 + 0.12 * normal.y + 0.8 * max(dot(normal, vec3(-0.45, 0.66, 0.6)), 0.0);
    float shown = corner == 4 ? saturate(8.0 - 8.0 * distance(p, stage.xyz) / stage.w) : 0.0;
    vec3 lit = s.albedo_metalness.rgb * light + s.emission_roughness.rgb;
    result = vec4(mix(vec3(0.008, 0.009, 0.012), lit, shown), 1);
}
