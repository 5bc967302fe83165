"""One frame of the simulation."""

import math

import numpy as np
from numba import get_num_threads, njit, prange
from numpy.typing import ArrayLike, NDArray

from . import boundaries, dynamics, neighbours
from .lanes import LANES
from .model import Emitter, Floats, Settings, State
from .workspace import SPACING, Constants, Grid, Lists, Particles, make_lists, make_particles

# The stages of a substep. All threads finish one before any starts the next.
ADMIT, PREDICT, SORT, REORDER, SEARCH = range(5)
OVERSHOOT, MULTIPLY, PUSH, LAST_PUSH, SMOOTH, CONFINE = range(5, 11)

_SMALLEST_PART = 512  # Particles: with fewer, waking a thread costs more than it saves.
_STANDARD_GRAVITY = 9.81

# The first of several iterations pushes this much harder. It stiffens a deep column as one more
# iteration would, and the next iteration removes the short waves it excites. At 3 a pool boils.
_OVERSHOOT = 2.0

# Strengths at a setting of 1, in units made of the kernel radius and standard gravity.
_REPULSION = 10.0
_VORTICITY = 0.5
# Drag along solids, which stands for a boundary layer far thinner than a particle. It is fitted to
# the surge front of Martin and Moyce (1952).
_FRICTION = 1.0

_FINE_SPACING = 0.012  # Metres.
_MOST_CUTS = 16


def advance(state: State, settings: Settings, seconds: float, emit: Emitter | None = None) -> State:
    """Simulate one frame. Call it from one thread at a time, as numba's thread pool requires."""
    if not seconds > 0:
        raise ValueError(f"a frame must last a positive time, not {seconds} s")
    emitted = [emit(substep) if emit else None for substep in range(settings.substeps)]
    arrivals = [None if batch is None else State.start(*batch) for batch in emitted]
    capacity = sum(len(batch.positions) for batch in (state, *arrivals) if batch)
    if capacity == 0:
        return state
    # A fluid sags by gravity x step^2 / spacing, so a fine one needs shorter steps to look alike.
    cuts = min(math.ceil(math.sqrt(_FINE_SPACING / settings.spacing)), _MOST_CUTS)
    frame = Frame(settings, seconds / settings.substeps / cuts, capacity)
    frame.add(state)
    stages = _stages(settings) * cuts
    for batch in arrivals:
        if batch:
            frame.add(batch)
        frame.run(stages)
    return frame.state()


def _stages(settings: Settings) -> list[int]:
    stages = [PREDICT, SORT, REORDER, SEARCH]
    for iteration in range(settings.iterations - 1):
        stages += [MULTIPLY if iteration else OVERSHOOT, PUSH]
    return stages + [MULTIPLY, LAST_PUSH, SMOOTH] + [CONFINE] * bool(settings.vorticity)


class Frame:
    """The working memory of one frame. Nothing in it outlives the frame, so `State` is complete."""

    def __init__(self, settings: Settings, substep_seconds: float, capacity: int) -> None:
        self.radius = settings.spacing / SPACING
        self.speed = self.radius / substep_seconds
        self.constants = _constants(settings, self.radius, substep_seconds)
        distances = settings.collider.distances if settings.collider else np.zeros((2, 2, 2))
        # Always read-only, because numba would compile again for the other kind of array.
        self.field = np.ascontiguousarray(distances, np.float32).view()
        self.field.flags.writeable = False
        self.capacity = capacity
        self.count = self.admitted = 0
        self.particles = make_particles(capacity)
        self.parts = max(1, min(get_num_threads(), capacity // _SMALLEST_PART))
        self.lists = make_lists(capacity, self.parts)
        self.grid: Grid | None = None

    def add(self, batch: State) -> None:
        new = slice(self.count, self.count + len(batch.positions))
        self.particles.ids[new] = np.arange(new.start, new.stop)
        _scale(self.particles.position[new], batch.positions, 1 / self.radius)
        _scale(self.particles.velocity[new], batch.velocities, 1 / self.speed)
        self.count = new.stop

    def run(self, stages: list[int]) -> None:
        if self.count == 0:
            return
        if self.grid is None:
            self.grid = neighbours.make_grid(self.particles.position[: self.count], self.capacity)
        remaining = np.array([ADMIT] * (self.admitted < self.count) + stages, np.int64)
        while True:
            arrays = self.particles, self.grid, self.lists, self.field
            done = _run(remaining, *arrays, self.constants, self.admitted, self.count)
            self.admitted, remaining = self.count, remaining[done:]
            if len(remaining) == 0:
                return
            self.lists = make_lists(self.capacity, self.parts, outgrown=self.lists)

    def state(self) -> State:
        slots = np.empty(self.count, np.intp)
        slots[self.particles.ids[: self.count]] = np.arange(self.count)
        positions, velocities = (np.empty((self.count, 3), np.float32) for _ in range(2))
        _scale(positions, self.particles.position.take(slots, axis=0), self.radius)
        _scale(velocities, self.particles.velocity.take(slots, axis=0), self.speed)
        positions.flags.writeable = velocities.flags.writeable = False
        return State(positions, velocities)


def _scale(target: Floats, source: Floats, factor: float) -> None:
    # numpy is several times faster along a column than along rows of three.
    for axis in range(3):
        np.multiply(source[:, axis], np.float32(factor), out=target[:, axis])


def _constants(settings: Settings, radius: float, seconds: float) -> Constants:
    def triple(vector: ArrayLike, unit: float = radius) -> Floats:
        return np.divide(vector, unit).astype(np.float32)

    # A tank thinner than a particle holds its particles on its middle plane.
    shortfall = np.maximum(settings.spacing - np.subtract(settings.box_max, settings.box_min), 0)
    # Forces are measured against standard gravity, which keeps scenes of any size similar.
    fall = _STANDARD_GRAVITY * seconds**2 / radius
    collider = settings.collider
    return Constants(
        wall_min=triple(settings.box_min - shortfall / 2),
        wall_max=triple(settings.box_max + shortfall / 2),
        gravity=triple(settings.gravity, radius / seconds**2),
        viscosity=float(settings.viscosity),
        vorticity=settings.vorticity * _VORTICITY * math.sqrt(fall),
        friction=_FRICTION * math.sqrt(fall),
        repulsion=settings.artificial_pressure * _REPULSION * min(fall, 0.01),
        has_collider=collider is not None,
        collider_origin=triple(collider.origin if collider else (0, 0, 0)),
        collider_cell=float(collider.cell / radius) if collider else 1.0,
        radius=float(radius),
    )


@njit(parallel=True, nogil=True, cache=True, error_model="numpy", no_cfunc_wrapper=True)
def _run(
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
                boundaries.admit(particles.position, field, constants, max(begin, admitted), end)
            elif stage == PREDICT:
                dynamics.predict(particles, constants, begin, end)
                if constants.has_collider:
                    starts, goals = particles.moved, particles.weighted
                    boundaries.slide(starts, goals, field, constants, begin, end)
                neighbours.find_cells(particles.weighted, grid, begin, end)
            elif stage == REORDER:
                neighbours.reorder(particles, grid, begin, end)
            elif stage == SEARCH:
                neighbours.search(particles, grid, lists, part, begin, end)
            elif stage in (OVERSHOOT, MULTIPLY):
                gain = _OVERSHOOT if stage == OVERSHOOT else 1.0
                dynamics.find_multipliers(particles, lists, constants, begin, end, gain)
            elif stage == SMOOTH:
                dynamics.smooth_velocities(particles, lists, constants, begin, end)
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
