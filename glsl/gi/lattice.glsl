// An even core of probes, with rings around it whose cells are 1, 3 and 9 times as wide.
#include "lib/maths.glsl"

struct Lattice {
    vec3 origin, cell;
    vec3 core, rings;  // counts of probes
};
uniform Lattice lattice;

float probe_spacing() { return least(lattice.cell); }
vec3 probe_counts() { return lattice.core + 2.0 * lattice.rings; }

int probe_at(vec3 index) {
    vec3 counts = probe_counts();
    return int(index.x + counts.x * (index.y + counts.y * index.z));
}

// Whole numbers at the probes, and 0 at the core's first.
vec3 lattice_coordinate(vec3 point) {
    vec3 cells = (point - lattice.origin) / lattice.cell, inner = clamp(cells, vec3(0), lattice.core - 1.0);
    return inner + sign(cells - inner) * log2(1.0 + 2.0 * abs(cells - inner)) / log2(3.0);
}

vec3 lattice_point(vec3 coordinate) {
    vec3 inner = clamp(coordinate, vec3(0), lattice.core - 1.0), past = coordinate - inner;
    return lattice.origin + lattice.cell * (inner + sign(past) * 0.5 * (exp2(log2(3.0) * abs(past)) - 1.0));
}
