// Copies a road's tile to its place among the others.
in vec2 uv;
out vec4 paints;
out vec4 reliefs;
uniform sampler2D paint, relief;

void main() {
    paints = textureLod(paint, uv, 0.0);
    reliefs = textureLod(relief, uv, 0.0);
}
