uniform float strength;

vec4 pixel(vec4 image, vec4 glow) { return vec4(image.rgb + strength * glow.rgb, image.a); }
