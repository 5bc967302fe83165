// Temporal anti-aliasing: each frame's rays are shifted within the pixel, and this averages them.
#include "lib/camera.glsl"

in vec2 uv;
out vec4 result;
uniform sampler2D image;
uniform sampler2D depth;   // @nearest
uniform sampler2D history;
uniform Camera camera;
uniform Camera last_camera;
uniform vec2 resolution;
uniform int frame;
uniform float memory = 0.9; // @range(0, 0.98) The share of the history that is kept. 0 is off.
uniform float trust = 1.25; // @range(0.5, 10) How far the history may stray, in deviations.

// Where this pixel's surface was in the last picture. The history is steady, so jitter is left out.
vec2 last_uv() {
    Camera now = camera, before = last_camera;
    now.shift = before.shift = vec2(0);
    float distance = texture(depth, uv).r;
    return project(before, world_position(now, uv, distance > 0.0 ? distance : 1e4)).xy;
}

void main() {
    vec3 mean = vec3(0), squares = vec3(0);
    for (int i = 0; i < 9; i++) {
        vec3 near = texture(image, uv + vec2(i % 3 - 1, i / 3 - 1) / resolution).rgb;
        mean += near / 9.0;
        squares += near * near / 9.0;
    }
    // A colour unlike all its neighbours belongs to something that has moved away: a ghost.
    vec3 allowed = trust * sqrt(max(squares - mean * mean, 0.0));
    vec2 from = last_uv();
    vec3 past = clamp(texture(history, from).rgb, mean - allowed, mean + allowed);

    // The first frames are a plain average, since the history starts out empty.
    float kept = from == clamp(from, 0.0, 1.0) ? min(memory, float(frame) / float(frame + 1)) : 0.0;
    result = vec4(mix(texture(image, uv).rgb, past, kept), 1);
}
