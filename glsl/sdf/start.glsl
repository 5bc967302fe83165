// A ball carved into a gyroid lattice.
uniform float radius = 0.5;  // @range(0, 0.5) Of the ball.
uniform float waves = 18.0;  // @range(4, 40) Radians for each metre.

float distance(vec3 p) {
    float gyroid = dot(sin(p * waves), cos(p.yzx * waves));
    return max(length(p) - radius, (abs(gyroid) - 0.3) / (1.7 * waves));
}
