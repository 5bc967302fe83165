#include "lib/maths.glsl"

uniform float bounce_strength;

// Radiance for each unit of irradiance. No strength makes a surface give back more than it gets.
vec3 reflectance(vec3 albedo) { return min(albedo * bounce_strength, 1.0) / PI; }
