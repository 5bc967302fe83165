// The least and greatest value among 16x16 samples of each pixel's share of the image.
out vec2 result;
uniform sampler2D image;
uniform vec2 resolution;
uniform bool first;  // else the image already holds ranges
uniform bool skip_zero;

void main() {
    result = vec2(1e30, -1e30);
    for (int i = 0; i < 256; i++) {
        vec2 at = (floor(gl_FragCoord.xy) + (vec2(i & 15, i >> 4) + 0.5) / 16.0) / resolution;
        vec2 span = texelFetch(image, ivec2(at * vec2(textureSize(image, 0))), 0).rg;
        if (first) span.y = span.x;
        bool counts = abs(span.x) < 1e30 && !(skip_zero && span.x == 0.0);
        if (counts) result = vec2(min(result.x, span.x), max(result.y, span.y));
    }
}
