"""Getting probes out of solids and up to surfaces. Lengths are in probe spacings."""

import numpy as np

from passloom_nodes.gi.lattice import Lattice

from .model import BACK, NORMAL
from .sight import Sight

#: How far off a surface a moved probe stands. The nearer, the more its light is the surface's.
CLEARANCE = 0.15
#: A probe this near a surface is a corner of a cell that the surface runs through.
_REACH = 1.0


def buried(sight: Sight, lattice: Lattice) -> np.ndarray:
    """Which probes are inside a solid: they see no sky, and mostly the backs of surfaces.

    So does a probe in a room whose walls are wound inside out, but that has space around it.
    """
    extent = np.subtract(*lattice.box[::-1]).min()
    backs = sight.hits[..., BACK].mean(axis=1)
    cramped = (sight.travel < 0.3 * extent).mean(axis=1) > 0.7
    return np.isfinite(sight.travel).all(axis=1) & (backs > 0.5) & cramped


def nearest_surface(
    sight: Sight, lattice: Lattice, among: np.ndarray | bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """Each probe's height over the plane of its nearest hit, and the normal there.

    Both are 0 if nothing is within reach.
    """
    travel = np.where(among, sight.travel, np.inf) / lattice.spacing
    pick = np.arange(len(travel)), travel.argmin(axis=1)
    normals = sight.hits[pick][:, NORMAL : NORMAL + 3]
    # The nearest ray of a few dozen is not quite the shortest way.
    near = travel[pick] < 1.1 * _REACH
    heights = np.where(near, travel[pick], 0) * -(normals * sight.ways[pick]).sum(axis=1)
    return heights, normals * near[:, None]


def settled(sight: Sight, lattice: Lattice) -> np.ndarray:
    """The probes' positions, moved to `CLEARANCE` outside their nearest surface."""
    inside = buried(sight, lattice)
    exits = ~inside[:, None] | (sight.hits[..., BACK] > 0)
    heights, normals = nearest_surface(sight, lattice, exits)
    rise = np.where(inside, -CLEARANCE, CLEARANCE) - heights
    return sight.positions + normals * (rise * lattice.spacing)[:, None]
