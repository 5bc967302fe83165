// A blur for a fluid's depth that stops at silhouettes. The node repeats it, across and then up.
#include "lib/camera.glsl"

in vec2 uv;
out float smoothed;            // @depth
uniform sampler2D depth;       // @nearest @mask
uniform Camera camera;         // comes with the depth, as does the particles' spacing
uniform float spacing;
uniform vec2 resolution;
uniform int iteration;
uniform float radius = 3.0;    // @range(0, 8) Reach, in particle spacings.
uniform float tolerance = 4.0; // @range(0.5, 10) The step in depth that is an edge, in spacings.

const int TAPS = 4;

void main() {
    float centre = texture(depth, uv).r;
    vec2 axis = iteration % 2 == 0 ? vec2(1, 0) : vec2(0, 1);
    // Each pair of passes reaches less far, and fills the gaps between the last one's taps.
    float metres = radius * spacing * pow(0.55, float(iteration / 2));
    vec2 reach = axis * metres * pixels_per_metre(camera, resolution.y, max(centre, 1e-6)) / resolution;

    float sum = 0.0, total = 0.0;
    for (int i = -TAPS; i <= TAPS; i++) {
        float along = float(i) / float(TAPS), other = texture(depth, uv + along * reach).r;
        float gap = (other - centre) / (tolerance * spacing);
        float weight = other > 0.0 ? exp(-2.0 * along * along - gap * gap) : 0.0;
        sum += weight * other;
        total += weight;
    }
    smoothed = centre > 0.0 ? sum / total : 0.0;
}
