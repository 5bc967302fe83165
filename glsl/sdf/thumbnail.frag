// The layers of a small picture. Every SDF node compiles its own, and compiling takes longer than
// drawing, so the tree appears once: the loop that marches goes on to sample the normal.
#include "lib/write_layers.glsl"
#include "sdf/view.glsl"

in vec2 uv;

void main() {
    PixelRay ray = pixel_ray(uv);
    vec2 box = sdf_span(sdf_whole, ray.origin, ray.direction, 1e-3 * sdf_size);
    float plane = sdf_first_plane(ray.origin, ray.direction).w, horizon = sdf_horizon(ray.origin);
    float t = max(box.x, 0.0), end = min(box.y, horizon), close;
    vec3 gradient = vec3(0);
    SdfSample s;
    int steps = 0, corner = -1;  // it counts up once the ray has arrived
    do {
        if (t >= min(end, plane)) t = min(plane, horizon);
        close = 4.0 * ray.tolerance.y * t;
        vec3 offset = corner < 0 ? vec3(0) : sdf_tetrahedron(corner);
        vec3 p = ray.origin + ray.direction * t + offset * close;
        s = sdf_sample(p);
        gradient += offset * s.distance;
        if (corner >= 0 || s.distance < close || ++steps >= sdf_steps) corner++;
        else t += s.distance * sdf_whole.step_factor;
    } while (corner < 4 && min(t, plane) < horizon);
    depth = corner == 4 && t < horizon ? t * ray.depth_per_metre : 0.0;
    normal_roughness = vec4(sdf_direction(gradient / close), s.emission_roughness.a);
    albedo_metalness = s.albedo_metalness;
    emission = vec4(s.emission_roughness.rgb, 1);
}
