#include "lib/camera.glsl"

in vec3 position;
out vec3 world;
uniform Camera camera;
uniform mat4 world_from_model;
uniform vec2 planes;
uniform vec2 resolution;
uniform float spacing;

void main() {
    world = (world_from_model * vec4(position, 1)).xyz;
    gl_Position = clip_position(camera, world, planes);
    gl_PointSize = spacing * pixels_per_metre(camera, resolution.y, gl_Position.w);
}
