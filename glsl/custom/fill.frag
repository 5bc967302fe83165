// OpenGL leaves undefined the channels that a shader's output does not have.
out vec4 result;
uniform sampler2D image;
uniform int channels;

void main() {
    vec4 texel = texelFetch(image, ivec2(gl_FragCoord.xy), 0);
    result = vec4(channels == 1 ? texel.rrr : channels == 2 ? vec3(texel.rg, 0) : texel.rgb, 1);
}
