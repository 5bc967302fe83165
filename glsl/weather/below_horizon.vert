// Covers the rows of the picture that look downward, which are all that can show level ground.
#include "lib/camera.glsl"

out vec2 uv;
uniform Camera camera;

void main() {
    float bottom = ray_step(camera, vec2(0.5, 0)).y, top = ray_step(camera, vec2(0.5, 1)).y;
    float horizon = clamp(-bottom / max(top - bottom, 1e-9), 0.0, 1.0);
    uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * vec2(1, horizon);
    gl_Position = vec4(uv * 2.0 - 1.0, 0, 1);
}
