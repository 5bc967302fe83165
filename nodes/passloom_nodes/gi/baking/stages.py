"""The two kinds of long work in a bake. Both yield their progress."""

from collections.abc import Generator, Mapping, Sequence
from functools import partial

import numpy as np

from passloom_nodes.gi.lattice import Lattice
from passloom_nodes.gi.rays import Fan

from . import placement
from .model import Model
from .nearness import moments
from .patches import Patches, keys_of
from .sight import Sight, looking

Draws = Sequence[Mapping[str, np.ndarray]]


def moved(
    lattice: Lattice, fan: Fan, positions: np.ndarray, model: Model | None, draws: Draws
) -> Generator[float, None, np.ndarray]:
    """Better positions for the probes."""
    better = np.empty_like(positions)
    settle = partial(placement.settled, lattice=lattice)
    for sight, settled in looking(fan, positions, model, draws, settle):
        better[sight.probes] = settled
        yield sight.probes.stop / fan.probes
    return better


def bake(
    lattice: Lattice,
    fan: Fan,
    positions: np.ndarray,
    model: Model | None,
    draws: Draws,
    capacity: int,
    map_side: int,
    drop_buried: bool,
) -> Generator[float, None, dict[str, np.ndarray]]:
    """Arrays with a row for each probe, and others with one for each of at most `capacity` surfels.

    places     the position, and 0 for a dropped probe or else 1
    facings    the normal of the surface that the probe stands by, or 0
    nearness   its map of moments
    links      the surfel that each of its rays meets

    samples    four points on the surfel with alpha 1, or zeros for the sky
    normals    toward the probes that see it
    openings   the bent normal: the mean way to the probes that see it, at most 1 long
    albedos, emissions
    """
    places = np.c_[positions, np.ones(fan.probes, np.float32)]
    facings = np.empty((fan.probes, 3), np.float32)
    nearness = np.empty((fan.probes, map_side, map_side, 2), np.float16)
    links = np.empty((fan.probes, fan.rays), np.int32)

    def study(sight: Sight) -> tuple[np.ndarray, np.ndarray]:
        if drop_buried:
            places[sight.probes, 3] = ~placement.buried(sight, lattice)
        facings[sight.probes] = placement.facings(sight, lattice)
        travel = np.ascontiguousarray(sight.travel)
        nearness[sight.probes] = moments(sight.ways, travel, lattice.spacing, map_side)
        return keys_of(sight, lattice, model)

    patches = Patches(lattice.spacing)
    for sight, (keys, points) in looking(fan, positions, model, draws, study):
        links[sight.probes] = patches.add(sight, keys, points)
        yield sight.probes.stop / fan.probes
    surfels, renumbered = patches.finished(capacity)
    links = renumbered.astype(np.min_scalar_type(len(surfels["samples"])))[links]
    return {"places": places, "facings": facings, "nearness": nearness, "links": links, **surfels}
