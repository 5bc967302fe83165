"""The physics of a substep. Each kernel reads any slot but writes only those from begin to end."""

import numpy as np

from .boundaries import inside_tank, solid_share
from .lanes import (
    LANES,
    Vectors,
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
    read,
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
    """Leave the predicted position in `weighted` and the present one in `moved`, for the sort."""
    for first in range(begin, end, LANES):
        point = read(particles.position, first)[0]
        flight = read(particles.velocity, first)[0] + uniform(constants.gravity)
        goal = inside_tank(point + _limited(flight, _LONGEST_FLIGHT), constants)
        write(particles.weighted, first, goal, 0)
        write(particles.moved, first, point, 0)


@kernel
def find_multipliers(
    particles: Particles, lists: Lists, constants: Constants, begin: int, end: int, gain: float
) -> None:
    """Solve each particle's density constraint alone. The multiplier's sign is left out."""
    for first in range(begin, end, LANES):
        point = read(particles.position, first)[0]
        weight, own = lanes(0), vectors(0, 0, 0)
        others = lanes(-1)  # The particle is in its own list, with a gradient of size 1.
        for entry in span(lists, first):
            offset = point - gather(particles.position, lists.slots, entry)[0]
            squared = dot(offset, offset)
            size, slope = spiky(squared)
            store(lists.slopes, entry, slope)
            weight += poly6(squared)
            own += offset * slope
            others += size * size
        solid, solid_push = solid_share(particles, constants, first, point)
        own += solid_push
        excess = maximum(weight * (1 / REST_WEIGHT) + solid - 1, 0)
        multiplier = gain * excess / (GRADIENT**2 * (others + dot(own, own)) + _RELAXATION)
        write(particles.weighted, first, point, multiplier)


@kernel
def push_apart(
    particles: Particles, lists: Lists, constants: Constants, begin: int, end: int
) -> None:
    """Move along the gradients, weighted by both particles' multipliers."""
    for first in range(begin, end, LANES):
        point, mine = read(particles.weighted, first)
        push = solid_share(particles, constants, first, point)[1]
        push = (push + read(_NUDGES, first % len(_NUDGES))[0]) * mine
        for entry in span(lists, first):
            other, theirs = gather(particles.weighted, lists.slots, entry)
            push += (point - other) * ((mine + theirs) * load(lists.slopes, entry))
        point += _limited(push * GRADIENT, _LONGEST_PUSH)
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
    """Apply XSPH viscosity, artificial pressure and friction, and find the curl if it is needed.

    The artificial pressure is the paper's (poly6 / poly6(0.2))^4 along the gradient. It acts once
    a substep, as a force, so that its strength does not change with substeps and iterations.
    Distances and gradients are those of the last iteration.
    """
    for first in range(begin, end, LANES):
        point, velocity = read(particles.weighted, first)[0], read(particles.moved, first)[0]
        drag = repulsion = curl = vectors(0, 0, 0)
        total = lanes(0)
        for entry in span(lists, first):
            offset = point - gather(particles.weighted, lists.slots, entry)[0]
            relative = gather(particles.moved, lists.slots, entry)[0] - velocity
            weight, slope = poly6(dot(offset, offset)), load(lists.slopes, entry)
            total += weight
            drag += relative * weight
            weight *= weight
            repulsion += offset * (weight * weight * slope)
            if constants.vorticity:
                curl += cross(relative, offset * slope)
        # In a crowd the weights add up to more than 1, and would overshoot the mean.
        velocity += drag * minimum(1 / maximum(total, 1), constants.viscosity / REST_WEIGHT)
        velocity += _limited(repulsion * (constants.repulsion / _CLUMP_WEIGHT**4), _LONGEST_PUSH)
        velocity /= 1 + constants.friction * solid_share(particles, constants, first, point)[0]
        write(particles.velocity, first, velocity, 0)
        if constants.vorticity:
            curl *= GRADIENT * REST_WEIGHT / maximum(total, REST_WEIGHT)
            squared = dot(curl, curl)
            write(particles.curl, first, curl, 0)
            write(particles.previous, first, point, squared * inverse_root(squared))


@kernel
def confine_vorticity(
    particles: Particles, lists: Lists, constants: Constants, begin: int, end: int
) -> None:
    """Spin particles about the nearby peak of the curl, to return what damping took."""
    for first in range(begin, end, LANES):
        point, mine = read(particles.previous, first)
        uphill = vectors(0, 0, 0)
        for entry in span(lists, first):
            other, theirs = gather(particles.previous, lists.slots, entry)
            uphill += (other - point) * ((theirs - mine) * load(lists.slopes, entry))
        # Where the curl is level, as in a rigid spin, the direction is noise and must fade out.
        uphill *= inverse_root(dot(uphill, uphill) + 0.01 * mine * mine)
        force = cross(uphill, read(particles.curl, first)[0]) * constants.vorticity
        write(particles.velocity, first, read(particles.velocity, first)[0] + force, 0)
