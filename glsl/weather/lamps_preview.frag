// Lights from above, as dots of their colour, with z across the picture. A sun tints the ground.
#include "lib/lights.glsl"

in vec2 uv;
out vec4 result;
uniform Light lights[LIGHTS];
uniform vec2 resolution;

void main() {
    vec2 low = vec2(1e9), high = vec2(-1e9);
    for (int i = 0; i < LIGHTS; i++) {
        low = min(low, lights[i].place.zx);
        high = max(high, lights[i].place.zx);
    }
    result = vec4(0.008, 0.009, 0.012, 1);
    for (int i = 0; i < LIGHTS; i++) {
        vec2 at = 0.5 - vec2(0.85, 0.6) * (lights[i].place.zx - 0.5 * (low + high)) / max(high - low, 1e-6);
        vec2 away = (uv - at) * resolution / (0.03 * resolution.y);
        float glow = mix(0.03, 1.5 / square(1.0 + dot(away, away)), lights[i].place.w);
        result.rgb += glow * lights[i].power / max(greatest(lights[i].power), 1e-9);
    }
}
