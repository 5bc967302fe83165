// The bytes that a window shows.
#include "lib/color.glsl"

uniform bool encoded;

vec4 pixel(vec4 image) { return vec4(encoded ? image.rgb : to_display(image.rgb), 1); }
