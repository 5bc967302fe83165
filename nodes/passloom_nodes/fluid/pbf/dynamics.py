"""The physics of a substep. Each kernel reads any slot but writes only those from begin to end."""

import numpy as np

from .boundaries import inside_tank, solid_share
from .lanes import (
    LANES,
    Lanes,
    Vectors,
    add_records,
    cross,
    dot,
    gather,
    inline,
    inverse_root,
    kernel,
    lanes,
    load,
    maximum,
    minimum,
    no_sums,
    read,
    read_sums,
    store,
    uniform,
    vectors,
    write,
)
from .smoothing import GRADIENT, REST_WEIGHT, poly6, spiky
from .workspace import SPACING, Constants, Lists, Particles, span

_RELAXATION = 0.4 / SPACING**2
_LONGEST_PUSH = SPACING / 2  # For each iteration: no crowd can press a particle through a solid.
_LONGEST_FLIGHT = 64.0  # For each substep: it bounds the work of sliding along the collider.
_CLUMP_WEIGHT = (1 - 0.2**2) ** 3  # poly6 at the paper's reference distance of 0.2 radii.

# Coincident particles have no gradient between them, so pressure also nudges each its own way.
_NUDGES = np.random.default_rng(0).uniform(-1e-3, 1e-3, (256, 4)).astype(np.float32)


@inline
def _limited(vector: Vectors, longest: float) -> Vectors:
    return vector * minimum(longest * inverse_root(dot(vector, vector)), 1)


@kernel
def predict(particles: Particles, constants: Constants, begin: int, end: int) -> None:
    """Leave the predicted position in `anchor` and the present one in `shift`, for the sort."""
    for first in range(begin, end, LANES):
        point = read(particles.position, first)[0]
        flight = read(particles.velocity, first)[0] + uniform(constants.gravity)
        goal = inside_tank(point + _limited(flight, _LONGEST_FLIGHT), constants)
        write(particles.anchor, first, goal, 0)
        write(particles.shift, first, point, 0)


@inline
def _find_multiplier(particles: Particles, first: int, density: Lanes, gain: float) -> None:
    """Meet each particle's constraint as if it were alone. The multiplier's sign is left out."""
    anchor, response = read(particles.anchor, first)
    multiplier = maximum(density - 1, 0) * response * gain
    write(particles.weighted, first, anchor * multiplier, multiplier)
    write(particles.shift, first, read(particles.gradient, first)[0] * multiplier, 0)


@inline
def _downhill(particles: Particles, lists: Lists, first: int) -> Vectors:
    """The sum over neighbours of their value in `weighted` times the gradient away from them.

    Sum(slope value (x - other)) is x Sum(slope value) - Sum(slope value other), and in that form a
    pair costs one multiply-add.
    """
    sums = no_sums()
    for entry in span(lists, first):
        sums = add_records(particles.weighted, lists.slots, entry, load(lists.slopes, entry), sums)
    others, total = read_sums(sums)
    return (read(particles.anchor, first)[0] * total - others) * GRADIENT


@kernel
def solve(
    particles: Particles, lists: Lists, constants: Constants, begin: int, end: int, gain: float
) -> None:
    """Find the density, its gradients and the multipliers."""
    for first in range(begin, end, LANES):
        point = read(particles.position, first)[0]
        total, own = lanes(0), vectors(0, 0, 0)
        others = lanes(-1)  # The particle is in its own list, with a gradient of size 1.
        for entry in span(lists, first):
            offset = point - gather(particles.position, lists.slots, entry)[0]
            squared = dot(offset, offset)
            size, slope = spiky(squared)
            store(lists.slopes, entry, slope)
            total += poly6(squared)
            own += offset * slope
            others += size * size
        solid, solid_push = solid_share(particles, constants, first, point)
        own += solid_push
        response = 1 / (GRADIENT**2 * (others + dot(own, own)) + _RELAXATION)
        own += read(_NUDGES, first % len(_NUDGES))[0]
        write(particles.anchor, first, point, response)
        write(particles.gradient, first, own * GRADIENT, 0)
        _find_multiplier(particles, first, total * (1 / REST_WEIGHT) + solid, gain)


@kernel
def solve_again(
    particles: Particles, lists: Lists, constants: Constants, begin: int, end: int
) -> None:
    """Find the multipliers from the present density and the gradients of the last `solve`."""
    for first in range(begin, end, LANES):
        point, total = read(particles.position, first)[0], lanes(0)
        for entry in span(lists, first):
            offset = point - gather(particles.position, lists.slots, entry)[0]
            total += poly6(dot(offset, offset))
        solid = solid_share(particles, constants, first, point)[0]
        _find_multiplier(particles, first, total * (1 / REST_WEIGHT) + solid, 1.0)


@kernel
def push_apart(
    particles: Particles, lists: Lists, constants: Constants, begin: int, end: int
) -> None:
    """Move along the gradients, weighted by both particles' multipliers."""
    for first in range(begin, end, LANES):
        push = _downhill(particles, lists, first) + read(particles.shift, first)[0]
        point = read(particles.position, first)[0] + _limited(push, _LONGEST_PUSH)
        write(particles.position, first, inside_tank(point, constants), 0)


@kernel
def measure_motion(particles: Particles, begin: int, end: int) -> None:
    for first in range(begin, end, LANES):
        moved = read(particles.position, first)[0] - read(particles.previous, first)[0]
        write(particles.moved, first, moved, 0)


@kernel
def smooth_velocities(
    particles: Particles, lists: Lists, constants: Constants, begin: int, end: int
) -> None:
    """Apply XSPH viscosity, artificial pressure and friction along solids.

    The artificial pressure is the paper's (poly6 / poly6(0.2))^4 along the gradient. It acts once
    a substep, as a force, so that its strength does not change with substeps and iterations.
    """
    for first in range(begin, end, LANES):
        point, velocity = read(particles.position, first)[0], read(particles.moved, first)[0]
        total, flow, repulsion = lanes(0), no_sums(), vectors(0, 0, 0)
        for entry in span(lists, first):
            offset = point - gather(particles.position, lists.slots, entry)[0]
            weight = poly6(dot(offset, offset))
            total += weight
            flow = add_records(particles.moved, lists.slots, entry, weight, flow)
            weight *= weight
            repulsion += offset * (weight * weight * load(lists.slopes, entry))
        # In a crowd the weights add up to more than 1, and would overshoot the mean.
        blend = minimum(1 / maximum(total, 1), constants.viscosity / REST_WEIGHT)
        velocity += (read_sums(flow)[0] - velocity * total) * blend
        velocity += _limited(repulsion * (constants.repulsion / _CLUMP_WEIGHT**4), _LONGEST_PUSH)
        velocity /= 1 + constants.friction * solid_share(particles, constants, first, point)[0]
        write(particles.velocity, first, velocity, total)


@kernel
def find_curl(particles: Particles, lists: Lists, begin: int, end: int) -> None:
    for first in range(begin, end, LANES):
        anchor, (velocity, total) = (
            read(particles.anchor, first)[0],
            read(particles.velocity, first),
        )
        curl, own = vectors(0, 0, 0), vectors(0, 0, 0)
        for entry in span(lists, first):
            offset = anchor - gather(particles.anchor, lists.slots, entry)[0]
            gradient = offset * load(lists.slopes, entry)
            curl += cross(gather(particles.velocity, lists.slots, entry)[0] - velocity, gradient)
            own += gradient
        # A crowd would otherwise report a multiple of its true curl.
        curl *= GRADIENT * REST_WEIGHT / maximum(total, REST_WEIGHT)
        squared = dot(curl, curl)
        size = squared * inverse_root(squared)
        write(particles.curl, first, curl, size)
        write(particles.weighted, first, anchor * size, size)
        write(particles.shift, first, own * (GRADIENT * size), 0)


@kernel
def confine_vorticity(
    particles: Particles, lists: Lists, constants: Constants, begin: int, end: int
) -> None:
    """Spin particles about the nearby peak of the curl, to return what damping took."""
    for first in range(begin, end, LANES):
        curl, size = read(particles.curl, first)
        uphill = read(particles.shift, first)[0] - _downhill(particles, lists, first)
        # Where the curl is level, as in a rigid spin, the direction is noise and must fade out.
        uphill *= inverse_root(dot(uphill, uphill) + 0.03 * size * size)
        force = cross(uphill, curl) * constants.vorticity
        write(particles.velocity, first, read(particles.velocity, first)[0] + force, 0)
