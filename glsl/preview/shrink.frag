// The mean of 3x3 samples across each pixel.
in vec2 uv;
out vec4 result;
uniform sampler2D image;
uniform vec2 resolution;

void main() {
    result = vec4(0);
    for (int i = 0; i < 9; i++) {
        result += texture(image, uv + (vec2(i % 3, i / 3) - 1.0) / (3.0 * resolution)) / 9.0;
    }
}
