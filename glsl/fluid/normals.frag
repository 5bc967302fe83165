// Normals from the positions that neighbouring depths stand for.
#include "lib/camera.glsl"

out vec4 result;
uniform sampler2D depth;
uniform Camera camera;
uniform vec2 resolution;

float depth_at(vec2 offset) {
    vec2 pixel = gl_FragCoord.xy + offset, inside = clamp(pixel, vec2(0.5), resolution - 0.5);
    return pixel == inside ? texelFetch(depth, ivec2(inside), 0).r : 0.0;
}

// How depth changes from this pixel to the next.
float slope(float centre, vec2 axis) {
    float ahead = depth_at(axis), behind = depth_at(-axis);
#if NAIVE
    return ahead - centre;
#else
    // The smaller step stays on this surface, where the larger may cross a silhouette.
    float forward = ahead > 0.0 ? ahead - centre : 1e9, backward = behind > 0.0 ? centre - behind : 1e9;
    float smaller = abs(forward) < abs(backward) ? forward : backward;
    // A feature one pixel wide has a silhouette on both sides, and no slope to measure.
    bool cliff = abs(smaller) * pixels_per_metre(camera, resolution.y, centre) > 10.0;
    return cliff && (forward * backward < 0.0 || max(forward, backward) == 1e9) ? 0.0 : smaller;
#endif
}

void main() {
    float centre = depth_at(vec2(0));
    // The two tangents are a pixel's step across plus a step along the ray. Their cross product is
    // written out, and divided by the pixel's size, so that it holds in millimetres or kilometres.
    vec2 rise = vec2(slope(centre, vec2(1, 0)), slope(centre, vec2(0, 1)));
    rise *= 0.5 * resolution / (camera.lens * spread(camera, max(centre, 1e-20)));
    vec2 ray = camera.parallel > 0.0 ? vec2(0) : view_position(camera, gl_FragCoord.xy / resolution, 1.0).xy;
    vec3 normal = normalize(vec3(rise, 1.0 + dot(rise, ray)));
    result = centre > 0.0 ? vec4(mat3(camera.world_from_view) * normal, 1) : vec4(0);
}
