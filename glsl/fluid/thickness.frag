// Each sphere's chord, added up. The part behind opaque geometry does not count.
#include "fluid/sprite.glsl"
#include "lib/camera.glsl"

out float result;
uniform Camera camera;
uniform vec2 resolution;
uniform float volume;  // of the fluid that one particle stands for
uniform sampler2D scene_depth;

void main() {
    // From the sprite, since a very small one is drawn larger than its particle.
    float drawn = 1.0 / (sprite.z * pixels_per_metre(camera, resolution.y, sprite.w));
    float half_chord = drawn * sphere_point().z, chord = 2.0 * half_chord;
#if OCCLUDED
    float wall = texture(scene_depth, gl_FragCoord.xy / resolution).r;
    if (wall > 0.0) chord = clamp(wall - sprite.w + half_chord, 0.0, chord);
#endif
    result = chord * volume / (4.18879 * drawn * drawn * drawn);  // 4 pi / 3
}
