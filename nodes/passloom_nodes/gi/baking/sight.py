"""What probes see, of meshes and SDFs together."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from passloom_nodes.gi.rays import Fan

from .model import ALBEDO, BACK, COLUMNS, EMISSION, NORMAL, SIDE, SOLID, TRAVEL, Model, cast

T = TypeVar("T")
_RAYS_PER_BATCH = 2**15


@dataclass(frozen=True)
class Sight:
    """The rays of a run of probes. `ways` and `hits` are (probes, rays, columns)."""

    probes: slice
    positions: np.ndarray
    ways: np.ndarray
    hits: np.ndarray

    @property
    def travel(self) -> np.ndarray:
        """Infinite for the sky."""
        return self.hits[..., TRAVEL]


def _decoded(draws: Sequence[Mapping[str, np.ndarray]], probes: slice) -> np.ndarray:
    """The hits in the outputs of gi/trace.frag, which has a row for each probe."""
    rows = [divmod(probe, len(draws[0]["travel"])) for probe in range(probes.start, probes.stop)]
    travel, facing, paint, glow = (
        np.array([draws[draw][name][row] for draw, row in rows], np.float32)
        for name in ("travel", "facing", "paint", "glow")
    )
    hits = np.empty((*travel.shape[:2], COLUMNS), np.float32)
    normals = facing[..., :3] - 128
    lengths = np.sqrt(np.einsum("...k,...k", normals, normals))
    hits[..., TRAVEL] = np.where(travel[..., 0] < 0, np.inf, travel[..., 0])
    hits[..., NORMAL : NORMAL + 3] = normals / np.maximum(lengths, 1)[..., None]
    hits[..., ALBEDO : ALBEDO + 3] = (paint[..., :3] / 255) ** 2
    hits[..., EMISSION : EMISSION + 3] = glow[..., :3] / 255 * np.exp2(glow[..., 3:] / 4 - 32)
    hits[..., BACK], hits[..., SIDE] = SOLID * (facing[..., 3] > 0), paint[..., 3] > 0
    return hits


def looking(
    fan: Fan,
    positions: np.ndarray,
    model: Model | None,
    draws: Sequence[Mapping[str, np.ndarray]],
    use: Callable[[Sight], T],
) -> Iterator[tuple[Sight, T]]:
    """Each run of probes in order, with what `use` makes of it. All cores work a little ahead."""

    def look(probes: slice) -> tuple[Sight, T]:
        ways = fan.directions(probes)
        if draws:
            hits = _decoded(draws, probes)
        else:
            hits = np.zeros((*ways.shape[:2], COLUMNS), np.float32)
            hits[..., TRAVEL] = np.inf
        if model:
            origins = np.repeat(positions[probes], fan.rays, axis=0)
            cast(model, origins, ways.reshape(-1, 3), hits.reshape(-1, COLUMNS))
        sight = Sight(probes, positions[probes], ways, hits)
        return sight, use(sight)

    threads = os.cpu_count() or 1
    ahead: deque[Future[tuple[Sight, T]]] = deque()
    with ThreadPoolExecutor(threads, "passloom bake") as pool:
        for probes in fan.batches(_RAYS_PER_BATCH):
            ahead.append(pool.submit(look, probes))
            if len(ahead) > threads:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
