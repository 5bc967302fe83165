// Brightness roughly as it is seen, for finding edges.
#include "lib/color.glsl"

uniform bool encoded;

vec4 pixel(vec4 image) {
    float value = max(luminance(image.rgb), 0.0);
    return vec4(encoded ? value : sqrt(value / (1.0 + value)));
}
