// Sphere tracing (Hart 1996): the nearest surface of an SDF along a ray.
#include "sdf/field.glsl"

struct SdfHit {
    bool found;
    bool inside;     // the ray began in a solid, so it met the surface from behind
    float distance;  // along the ray
    vec3 point;
    vec3 normal;     // out of the solid
    vec3 albedo, emission;
    float roughness, metalness;
    int steps;
};

struct SdfMarch {
    bool found, inside;
    vec4 plane;  // the normal of the plane that was hit and 1, or else 0
    float distance;
    int steps;
};

// Follows a ray over `span`. A surface counts as hit within tolerance.x + tolerance.y * distance.
SdfMarch sdf_march(vec3 origin, vec3 direction, vec2 span, vec2 tolerance) {
    tolerance = max(tolerance, vec2(sdf_grain(origin), 2e-6));
    // A ray that starts on a surface belongs to the side that it heads for.
    span.x += 4.0 * (tolerance.x + 2e-6 * span.x);
    vec3 start = origin + direction * span.x;
    bool buried = sdf_with_planes(SDF_NOTHING, start).distance < 0.0;
    vec4 plane = sdf_first_plane(start, direction);
    plane.w += span.x;
    vec2 box = sdf_span(origin, direction, 2.0 * tolerance.x + 1e-3 * sdf_extent.size);
    float t = buried ? span.x : max(span.x, box.x);
    float end = min(span.y, min(box.y, plane.w));
    float side = 0.0, last = 0.0;
    bool found, going;
    int steps = 0;
    do {
        vec3 p = origin + direction * t;
        SdfSample tree = sdf_tree(p);
        if (steps == 0) side = buried || (tree.distance < 0.0 && t == span.x) ? -1.0 : 1.0;
        float d = side > 0.0 ? tree.distance : -sdf_with_planes(tree, p).distance;
        float close = tolerance.x + tolerance.y * t;
        // Close to a surface that the ray is leaving is no hit.
        found = d < close && d <= last;
        t += found ? d : max(sdf_safe_step(p, d), close);
        last = d;
        going = t < (side > 0.0 ? end : span.y);
    } while (++steps < sdf_extent.steps && going && !found);
    // A ray that runs out of steps is creeping along a surface.
    if (going) return SdfMarch(true, side < 0.0, vec4(0), max(t, span.x), steps);
    bool on_plane = side > 0.0 && plane.w < span.y;
    return SdfMarch(on_plane, side < 0.0, vec4(plane.xyz, 1), min(plane.w, span.y), steps);
}

SdfHit sdf_trace(vec3 origin, vec3 direction, vec2 span, vec2 tolerance) {
    SdfMarch march = sdf_march(origin, direction, span, tolerance);
    float t = march.distance, close = tolerance.x + tolerance.y * t;
    vec3 p = origin + direction * t;
    bool marched = march.plane.w == 0.0;
    vec4 slope = sdf_slope(p, max(0.5 * close, 20.0 * sdf_grain(p)), marched);
    // One step of Newton's method takes out most of what the tolerance left.
    float along = dot(slope.xyz, direction);
    if (marched) t -= clamp(slope.w * along / (along * along + 1e-4), -8.0 * close, 8.0 * close);
    p = origin + direction * t;
    SdfSample s = sdf_sample(p);
    return SdfHit(
        march.found, march.inside, t, p, marched ? sdf_direction(slope.xyz) : march.plane.xyz,
        s.albedo_metalness.rgb, s.emission_roughness.rgb, s.emission_roughness.a,
        s.albedo_metalness.a, march.steps);
}

// Where endless shapes end, for a ray from this point.
float sdf_horizon(vec3 origin) { return 1e4 * (sdf_extent.size + length(origin)); }

// For any ray with a unit direction. Call it once in a shader's run: that is what the limit on
// steps allows for.
SdfHit sdf_trace(vec3 origin, vec3 direction) {
    return sdf_trace(origin, direction, vec2(0, sdf_horizon(origin)), vec2(0, 1e-3));
}
