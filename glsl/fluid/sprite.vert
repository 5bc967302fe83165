// A particle as a disc that faces the camera.
//
// Points are the fastest way to draw one, but drivers limit their size and drop them when their
// centre leaves the picture. So a point near the edge is moved inside and enlarged, and the few
// large sprites come again, six vertices each, as quads.
#include "lib/camera.glsl"

in vec3 position;
flat out vec4 sprite;  // centre in pixels, one over the radius in pixels, and depth
uniform Camera camera;
uniform vec2 resolution;
uniform float radius;
uniform float largest_point;  // radius, in pixels
uniform float least_radius;   // in pixels
uniform bool as_quads;

void main() {
    vec3 seen = project(camera, position);
    vec2 centre = seen.xy * resolution;
    float pixels = max(radius * pixels_per_metre(camera, resolution.y, seen.z), least_radius);
    sprite = vec4(centre, 1.0 / pixels, seen.z);

    vec2 inside = clamp(centre, vec2(0.5), resolution - 0.5), moved = abs(inside - centre);
    float outside = max(moved.x, moved.y);
    int corner = gl_VertexID % 6;
    vec2 side = vec2(corner & 1, (corner + 1) % 6 / 3) * 2.0 - 1.0;
    vec2 at = as_quads ? centre + side * pixels : inside;
    bool drawn = seen.z > radius && outside < pixels && as_quads == (pixels > largest_point);
    gl_Position = drawn ? vec4(at / resolution * 2.0 - 1.0, 0, 1) : vec4(2, 2, 2, 1);
    gl_PointSize = 2.0 * (pixels + outside) + 0.25;
}
