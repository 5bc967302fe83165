uniform vec2 resolution;
uniform float strength, start;

vec4 pixel(vec4 image) {
    float from_centre = 2.0 * length((uv - 0.5) * resolution) / length(resolution);
    return vec4(image.rgb * (1.0 - strength * smoothstep(start, 1.001, from_centre)), image.a);
}
