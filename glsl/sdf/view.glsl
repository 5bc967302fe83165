// The ray of a camera's pixel.
#include "lib/camera.glsl"
#include "sdf/trace.glsl"

uniform Camera camera;
uniform vec2 resolution;

struct PixelRay {
    vec3 origin, direction;
    float depth_per_metre;
    vec2 tolerance;
};

PixelRay pixel_ray(vec2 uv) {
    vec3 step = ray_step(camera, uv);
    // An eighth of a pixel, and no coarser in a small picture than in one of 400 rows.
    float close = 0.25 * camera.lens.y / max(resolution.y, 400.0);
    vec2 tolerance = camera.parallel > 0.0 ? vec2(close, 0) : vec2(0, close);
    return PixelRay(world_position(camera, uv, 0.0), normalize(step), 1.0 / length(step), tolerance);
}
