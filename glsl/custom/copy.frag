out vec4 result;
uniform sampler2D image;
uniform vec2 resolution;
uniform bool flip;

void main() {
    vec2 pixel = vec2(gl_FragCoord.x, flip ? resolution.y - gl_FragCoord.y : gl_FragCoord.y);
    result = texelFetch(image, ivec2(pixel), 0);
}
