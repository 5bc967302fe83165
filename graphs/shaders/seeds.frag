// The start: substance A everywhere, and substance B in rings and a few drops.
#include "lib/noise.glsl"

in vec2 uv;
out vec2 amounts;
uniform vec2 resolution;
uniform float drops = 0.16; // @range(0, 0.5) How much of the dish gets a drop.

void main() {
    vec2 cell = (uv - 0.5) * resolution;
    float wobble = 14.0 * noise(cell / 14.0 + 40.0);
    bool ring = length(cell) < 70.0 && mod(length(cell) + wobble, 28.0) < 4.0;
    bool drop = length(cell) > 80.0 && noise(cell / 7.0 + 90.0) < drops;
    amounts = ring || drop ? vec2(0.5, 0.25) : vec2(1, 0);
}
