#include "lib/maths.glsl"

// Radiance for each unit of irradiance. No strength makes a surface give back more than it gets.
vec3 reflectance(vec3 albedo, float strength) { return min(albedo * strength, 1.0) / PI; }
