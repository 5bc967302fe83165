vec4 pixel(vec4 red, vec4 green, vec4 blue, vec4 alpha) { return vec4(red.r, green.r, blue.r, alpha.r); }
