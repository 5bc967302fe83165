// Heights from above, from blue for the ground to orange for the highest roofs. The map's longer
// side lies across the picture.
in vec2 uv;
out vec4 result;
uniform sampler2D depth;
uniform vec2 resolution;
uniform float deepest;

void main() {
    vec2 size = vec2(textureSize(depth, 0)), from = (uv - 0.5) * resolution;
    bool turned = size.y > size.x;
    vec2 fit = (turned ? size.yx : size) / resolution;
    vec2 at = 0.5 + (turned ? vec2(-from.y, from.x) : from) * max(fit.x, fit.y) / size;
    float below = at == clamp(at, 0.0, 1.0) ? textureLod(depth, at, 0.0).r : 0.0;
    vec3 color = mix(vec3(0.02, 0.08, 0.25), vec3(1.4, 0.6, 0.15), clamp(1.0 - below / deepest, 0.0, 1.0));
    result = vec4(below > 0.0 ? color : vec3(0.008, 0.009, 0.012), 1);
}
