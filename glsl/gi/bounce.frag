// What each surfel reflects of the probes' light.
#include "gi/lookup.glsl"
#include "gi/reflectance.glsl"

out vec4 result;
uniform sampler2D samples, normals, openings, albedos;
uniform float bounce_strength;

void main() {
    vec4 place = own(samples, gl_FragCoord);
    vec3 normal = own(normals, gl_FragCoord).xyz, open = own(openings, gl_FragCoord).xyz;
    result = vec4(0);
    if (place.a > 0.0) {
        vec3 share = reflectance(own(albedos, gl_FragCoord).rgb, bounce_strength);
        result.rgb = share * blended_irradiance(place.xyz, normal, open);
    }
}
