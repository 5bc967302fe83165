"""The poly6 and spiky kernels (Müller et al. 2003) for a radius of 1, without their factors."""

import math

import numpy as np

from .lanes import Lanes, inline, inverse_root, maximum, minimum
from .workspace import SPACING

_LATTICE = ((np.indices((3, 3, 3)).reshape(3, -1).T - 1) * SPACING) ** 2
_WEIGHTS = (1 - _LATTICE.sum(axis=1)) ** 3

REST_WEIGHT = float(_WEIGHTS.sum())
"""The sum of `poly6` over the starting lattice, which has density 1 by definition."""

GRADIENT = (45 / math.pi) / (315 / (64 * math.pi) * REST_WEIGHT)
"""Turns `spiky` into the gradient of density: its factor times the volume of a particle."""

# Within a twentieth of the radius the push fades out. Sums of slope times position then stay small
# enough to subtract in float32.
_STEEPEST = 20.0

_LAYER_DENSITY = float(_WEIGHTS[:9].sum()) / REST_WEIGHT / (1 - SPACING**2) ** 4
_LAYER_GRADIENT = 2 * math.pi / 3 / SPACING**2


@inline
def poly6(squared_distance: Lanes) -> Lanes:
    gap = maximum(1 - squared_distance, 0)
    return gap * gap * gap


@inline
def spiky(squared_distance: Lanes) -> tuple[Lanes, Lanes]:
    """The size of the gradient, and its slope: that size over the distance."""
    inverse = inverse_root(squared_distance)
    gap = maximum(1 - squared_distance * inverse, 0)
    size = gap * gap
    return size, size * minimum(inverse, _STEEPEST)


@inline
def layer_density(distance: Lanes) -> Lanes:
    """The density from a plane of particles: poly6 integrated, and fitted to the lattice."""
    gap = maximum(1 - distance * distance, 0)
    return _LAYER_DENSITY * (gap * gap) * (gap * gap)


@inline
def layer_gradient(distance: Lanes) -> Lanes:
    """`spiky` along the normal, integrated over a plane of particles."""
    gap = maximum(1 - distance, 0)
    return _LAYER_GRADIENT * distance * gap * gap * gap
