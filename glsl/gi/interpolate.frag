// The probes' irradiance at each pixel of a G-buffer.
#include "gi/lookup.glsl"
#include "lib/read_layers.glsl"

in vec2 uv;
out vec4 result;

void main() {
    Surface s = surface_at(uv);
    vec3 irradiance = blended_irradiance(s.point, s.depth > 0.0 ? s.normal : vec3(0), -normalize(ray_step(camera, uv)));
    result = vec4(min(irradiance, 6e4), 1);
}
