vec4 pixel(vec4 below, vec4 above) { return vec4(mix(below.rgb, above.rgb, above.a), 1); }
