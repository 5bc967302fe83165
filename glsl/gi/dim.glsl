vec4 pixel(vec4 color) { return vec4(0.12 * color.rgb, 1); }
