// An SDF's distance, material and normal. The defines, uniforms and the tree come from `Field`.
//
// Loops here test at their end and take their counts from uniforms. llvmpipe runs a loop's body
// once more after a test at its start, and drivers copy the whole tree for each round they unroll.
#include "sdf/crowd.glsl"
#include "sdf/operators.glsl"
#include "sdf/shapes.glsl"
#include "sdf/tree.glsl"

struct SdfExtent {
    vec3 low, high;              // around every surface of the tree
    vec3 rough_low, rough_high;  // around those near which the field overstates distances
    float step_factor;           // the share of the field that is a safe step there
    float size;                  // of the scene in metres, which tolerances follow
    int steps;                   // the most that one ray may take
};

uniform SdfExtent sdf_extent;
uniform int sdf_zero;

// Planes that are joined to the rest without blending are kept out of the tree, since a ray meets
// them in one division. Three rows each: the plane and its material.
uniform vec4 sdf_planes[3 * SDF_PLANES];

SdfSample sdf_with_planes(SdfSample s, vec3 p) {
    for (int i = 0; i < 3 * SDF_PLANES; i += 3) {
        float distance = sdf_plane(p, sdf_planes[i]);
        if (distance < s.distance) s = SdfSample(distance, sdf_planes[i + 1], sdf_planes[i + 2]);
    }
    return s;
}

SdfSample sdf_sample(vec3 p) { return sdf_with_planes(sdf_tree(p), p); }

float sdf_distance(vec3 p) { return sdf_sample(p).distance; }

// The least length that 32-bit floats resolve well around a point.
float sdf_grain(vec3 p) { return 1e-6 * (greatest(abs(p)) + sdf_extent.size); }

vec3 sdf_tetrahedron(int i) { return vec3(i & 1, i >> 1, (i ^ (i >> 1)) & 1) * 2.0 - 1.0; }

// The gradient and the distance, from the corners of a tetrahedron that reaches `radius` along
// each axis. Where not `wanted`, it returns nonsense sooner.
vec4 sdf_slope(vec3 p, float radius, bool wanted) {
    vec4 sum = vec4(0);
    int i = sdf_zero;
    do {
        vec3 corner = sdf_tetrahedron(i);
        sum += vec4(corner, 1) * sdf_distance(p + corner * radius);
    } while (++i < 4 && wanted);
    return 0.25 * vec4(sum.xyz / radius, sum.w);
}

vec3 sdf_direction(vec3 gradient) {
    return dot(gradient, gradient) > 1e-20 ? normalize(gradient) : vec3(0, 1, 0);
}

// Points out of the solid.
vec3 sdf_normal(vec3 p) { return sdf_direction(sdf_slope(p, 100.0 * sdf_grain(p), true).xyz); }

// How far a ray may go from a point where the field's magnitude is `distance`.
float sdf_safe_step(vec3 p, float distance) {
    float clear = greatest(max(sdf_extent.rough_low - p, p - sdf_extent.rough_high));
    return max(distance * sdf_extent.step_factor, min(distance, clear));
}

// Where a ray enters and leaves the tree's box, grown by a margin.
vec2 sdf_span(vec3 origin, vec3 direction, float margin) {
    vec3 inverse = 1.0 / mix(direction, vec3(1e-12), lessThan(abs(direction), vec3(1e-12)));
    vec3 a = (sdf_extent.low - margin - origin) * inverse;
    vec3 b = (sdf_extent.high + margin - origin) * inverse;
    return vec2(greatest(min(a, b)), least(max(a, b)));
}

// The normal of the first plane that a ray enters, and how far along it does.
vec4 sdf_first_plane(vec3 origin, vec3 direction) {
    vec4 first = vec4(0, 1, 0, SDF_NOWHERE);
    for (int i = 0; i < 3 * SDF_PLANES; i += 3) {
        float approach = -dot(direction, sdf_planes[i].xyz);
        float along = max(sdf_plane(origin, sdf_planes[i]), 0.0) / max(approach, 1e-12);
        if (approach > 0.0 && along < first.w) first = vec4(sdf_planes[i].xyz, along);
    }
    return first;
}
