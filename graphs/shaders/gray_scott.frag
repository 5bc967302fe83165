// One step of the Gray-Scott model: both substances spread, and A + 2B turns into 3B.
in vec2 uv;
out vec2 amounts;
uniform sampler2D before;   // @nearest @repeat
uniform vec2 resolution;
uniform float feed = 0.037; // @range(0.01, 0.08) How fast A is added.
uniform float kill = 0.06;  // @range(0.045, 0.07) How fast B is taken away.
uniform float drift = 0.004; // @range(0, 0.01) More kill toward the rim, where mazes become spots.

vec2 at(float x, float y) { return texture(before, uv + vec2(x, y) / resolution).rg; }

void main() {
    vec2 here = at(0, 0);
    vec2 laplacian = 0.25 * (at(1, 0) + at(-1, 0) + at(0, 1) + at(0, -1)) - here;
    float reaction = here.x * here.y * here.y;
    float removal = feed + kill + drift * smoothstep(0.2, 0.5, length((uv - 0.5) * vec2(1, 0.6)));
    amounts = here + vec2(0.8, 0.4) * laplacian
        + vec2(feed * (1.0 - here.x) - reaction, reaction - removal * here.y);
}
