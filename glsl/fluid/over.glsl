vec4 pixel(vec4 water, vec4 background) { return mix(background, water, water.a); }
