// Fog that thins with height, integrated along the ray.
#include "lib/camera.glsl"
#include "lib/environment.glsl"

uniform Camera camera;
uniform vec3 color;
uniform float density;  // per metre, at y = 0
uniform float falloff;  // per metre of height
uniform sampler2D sky;

vec4 pixel(vec4 image, vec4 depth) {
    vec3 ray = ray_step(camera, uv);
    float reach = depth.r > 0.0 ? depth.r : 1e9;
    float start = clamp(falloff * eye_position(camera).y, -30.0, 30.0), rise = max(falloff * ray.y * reach, -30.0);
    float thinning = exp(-start) * (abs(rise) > 1e-3 ? (1.0 - exp(-rise)) / rise : 1.0);
    float through = exp(-density * length(ray) * reach * thinning);
    vec3 glow = color;
#if SKY
    glow *= environment_radiance(sky, vec3(ray.x, max(ray.y, 0.0), ray.z));
#endif
    return vec4(mix(glow, image.rgb, through), image.a);
}
