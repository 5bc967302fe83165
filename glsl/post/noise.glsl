#include "lib/noise.glsl"

uniform vec2 resolution;
uniform float scale, phase;
uniform int seed, octaves;

vec4 pixel() {
#if WHITE
    return vec4(random3(ivec3(gl_FragCoord.xy, seed * 7919 + int(floor(phase)))).x);
#else
    vec3 place = vec3(uv * resolution / resolution.y * scale, phase) + 100.0 * random3(ivec3(seed));
    return vec4(fractal_noise(place, octaves));
#endif
}
