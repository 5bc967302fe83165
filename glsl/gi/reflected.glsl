#include "lib/maths.glsl"

vec4 pixel(vec4 irradiance, vec4 albedo) { return vec4(irradiance.rgb * albedo.rgb / PI, 1); }
