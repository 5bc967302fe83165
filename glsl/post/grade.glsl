#include "lib/color.glsl"

uniform vec3 gain, lift;
uniform float contrast, saturation;
uniform float grey;  // the middle value, which contrast leaves alone

vec4 pixel(vec4 image) {
    vec3 color = max(image.rgb * gain + lift, 0.0);
    color = grey * pow(color / grey + 1e-12, vec3(contrast));
    return vec4(max(mix(vec3(luminance(color)), color, saturation), 0.0), image.a);
}
