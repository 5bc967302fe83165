"""One frame of the simulation."""

import math

import numpy as np
from numba import get_num_threads
from numpy.typing import ArrayLike

from .model import Emitter, Floats, Settings, State
from .neighbours import make_grid
from .substep import ADMIT, plan, run_stages
from .workspace import SPACING, Constants, Grid, make_lists, make_particles

_SMALLEST_PART = 512  # Particles: with fewer, waking a thread costs more than it saves.
_STANDARD_GRAVITY = 9.81

# Strengths at a setting of 1, in units made of the kernel radius and standard gravity.
_REPULSION = 100.0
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
    stages = plan(settings, frame.fall) * cuts
    for batch in arrivals:
        if batch:
            frame.add(batch)
        frame.run(stages)
    return frame.state()


class Frame:
    """The working memory of one frame. Nothing in it outlives the frame, so `State` is complete."""

    def __init__(self, settings: Settings, substep_seconds: float, capacity: int) -> None:
        self.radius = settings.spacing / SPACING
        self.speed = self.radius / substep_seconds
        # Forces are measured against standard gravity, which keeps scenes of any size similar.
        self.fall = _STANDARD_GRAVITY * substep_seconds**2 / self.radius
        self.constants = _constants(settings, self.radius, self.fall)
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
            self.grid = make_grid(
                self.particles.position[: self.count], self.constants, self.capacity
            )
        remaining = np.array([ADMIT] * (self.admitted < self.count) + stages, np.int64)
        while True:
            arrays = self.particles, self.grid, self.lists, self.field
            done = run_stages(remaining, *arrays, self.constants, self.admitted, self.count)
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


def _constants(settings: Settings, radius: float, fall: float) -> Constants:
    def triple(vector: ArrayLike, unit: float = radius) -> Floats:
        return np.divide(vector, unit).astype(np.float32)

    # A tank thinner than a particle holds its particles on its middle plane.
    shortfall = np.maximum(settings.spacing - np.subtract(settings.box_max, settings.box_min), 0)
    collider = settings.collider
    return Constants(
        wall_min=triple(settings.box_min - shortfall / 2),
        wall_max=triple(settings.box_max + shortfall / 2),
        gravity=triple(settings.gravity, _STANDARD_GRAVITY / fall),
        viscosity=float(settings.viscosity),
        vorticity=settings.vorticity * _VORTICITY * math.sqrt(fall),
        friction=_FRICTION * math.sqrt(fall),
        # Past this length of step a full-strength force would throw neighbours past each other.
        repulsion=settings.artificial_pressure * _REPULSION * min(fall, 0.01),
        has_collider=collider is not None,
        collider_origin=triple(collider.origin if collider else (0, 0, 0)),
        collider_cell=float(collider.cell / radius) if collider else 1.0,
        radius=float(radius),
    )
