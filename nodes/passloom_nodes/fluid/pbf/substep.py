"""The stages of a substep, and the one compiled function that runs them on all threads."""

import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numba import njit, prange
from numpy.typing import NDArray

from . import boundaries, dynamics, neighbours
from .lanes import LANES
from .model import Floats, Settings
from .workspace import Constants, Grid, Lists, Particles

# All threads finish a stage before any starts the next.
ADMIT, PREDICT, SORT, REORDER, SEARCH = range(5)
OVERSHOOT, SOLVE, SOLVE_AGAIN, PUSH, LAST_PUSH, SMOOTH, CURL, CONFINE = range(5, 13)

# The first of several iterations pushes this much harder. It stiffens a deep column as one more
# iteration would, and the next iteration removes the short waves it excites. At 3 a pool boils.
_OVERSHOOT = 2.0

# In a substep this short the gradients barely turn, so every second iteration keeps them and finds
# only the density anew, at half the cost. With steps three times as long a deep pool would boil.
_SHORT_FALL = 0.002


def plan(settings: Settings, fall: float) -> list[int]:
    """The stages of one substep, in which standard gravity moves a particle `fall` radii."""
    reuse = fall < _SHORT_FALL and settings.iterations > 2
    stages = [PREDICT, SORT, REORDER, SEARCH, OVERSHOOT if settings.iterations > 1 else SOLVE]
    for iteration in range(1, settings.iterations):
        stages += [PUSH, SOLVE_AGAIN if reuse and iteration % 2 else SOLVE]
    return stages + [LAST_PUSH, SMOOTH] + [CURL, CONFINE] * bool(settings.vorticity)


def _make_runner(sources: int) -> Callable[..., int]:
    """Close over a checksum of the package, which makes it a part of numba's cache key.

    On its own, numba would not notice a change to a kernel that lives in another file.
    """

    @njit(parallel=True, nogil=True, cache=True, error_model="numpy", no_cfunc_wrapper=True)
    def run(
        stages: NDArray[np.int64],
        particles: Particles,
        grid: Grid,
        lists: Lists,
        field: Floats,
        constants: Constants,
        admitted: int,
        count: int,
    ) -> int:
        """Run stages until the lists overflow, and return how many are done.

        One parallel loop serves all stages, since each such loop adds seconds of compiling.
        """
        _ = sources
        parts, blocks = len(lists.full), (count + LANES - 1) // LANES
        for done, stage in enumerate(stages):
            if stage == SORT:
                neighbours.sort(grid, count)
                continue
            for index in prange(parts):
                part = np.int64(index)
                begin = blocks * part // parts * LANES
                end = min(blocks * (part + 1) // parts * LANES, count)
                if stage == ADMIT:
                    boundaries.admit(
                        particles.position, field, constants, max(begin, admitted), end
                    )
                elif stage == PREDICT:
                    dynamics.predict(particles, constants, begin, end)
                    if constants.has_collider:
                        starts, goals = particles.shift, particles.anchor
                        boundaries.slide(starts, goals, field, constants, begin, end)
                    neighbours.find_cells(particles.anchor, grid, begin, end)
                elif stage == REORDER:
                    neighbours.reorder(particles, grid, begin, end)
                elif stage == SEARCH:
                    neighbours.search(particles, grid, lists, part, begin, end)
                elif stage in (OVERSHOOT, SOLVE):
                    gain = _OVERSHOOT if stage == OVERSHOOT else 1.0
                    dynamics.solve(particles, lists, constants, begin, end, gain)
                elif stage == SOLVE_AGAIN:
                    dynamics.solve_again(particles, lists, constants, begin, end)
                elif stage == SMOOTH:
                    dynamics.smooth_velocities(particles, lists, constants, begin, end)
                elif stage == CURL:
                    dynamics.find_curl(particles, lists, begin, end)
                elif stage == CONFINE:
                    dynamics.confine_vorticity(particles, lists, constants, begin, end)
                else:
                    dynamics.push_apart(particles, lists, constants, begin, end)
                if constants.has_collider and stage in (REORDER, PUSH, LAST_PUSH):
                    boundaries.touch(particles, field, constants, begin, end, stage == REORDER)
                if stage == LAST_PUSH:
                    dynamics.measure_motion(particles, begin, end)
            for full in lists.full:
                if full:
                    return done
        return len(stages)

    return run


run_stages = _make_runner(
    zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))
)
