// What each surfel reflects of the probes' light.
#include "gi/lookup.glsl"
#include "gi/reflectance.glsl"

out vec4 result;
uniform sampler2D samples, normals, openings, albedos;

void main() {
    vec4 place = own(samples, gl_FragCoord);
    vec3 normal = own(normals, gl_FragCoord).xyz, open = own(openings, gl_FragCoord).xyz;
    result = vec4(0);
    if (place.a > 0.0) {
        result.rgb = reflectance(own(albedos, gl_FragCoord).rgb) * blended_irradiance(place.xyz, normal, open);
    }
}
