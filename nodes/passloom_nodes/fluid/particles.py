"""The Particles port, and drawing particles as sprites."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from passloom.api import Bounds, Builder, Call, Camera, Image, Port, Shader, Size, Value, View

if TYPE_CHECKING:
    from passloom_nodes.fluid.sources import Source

#: The radius, in pixels, up to which a sprite is a point. At the picture's edge a point may be
#: twice as wide as its sprite, and some drivers stop at 189 pixels.
LARGEST_POINT = 44.0
SPRITE = "fluid/sprite.vert"


@dataclass(frozen=True, eq=False)
class Cloud:
    """Particles on one frame: (N, 3) float32 arrays, in metres and metres a second."""

    positions: np.ndarray
    velocities: np.ndarray

    @classmethod
    def at_rest(cls, positions: np.ndarray) -> "Cloud":
        return cls(positions, np.zeros_like(positions))

    @cached_property
    def box(self) -> Bounds:
        if not len(self.positions):
            return (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)
        # Reducing along a short last axis is slow in numpy, so each coordinate goes by itself.
        x, y, z = ((float(column.min()), float(column.max())) for column in self.positions.T)
        return (x[0], y[0], z[0]), (x[1], y[1], z[1])


@dataclass(frozen=True)
class Particles(Port):
    cloud: Value[Cloud]
    #: The distance between neighbours at rest. A particle stands for a cube of this side.
    spacing: float
    box: Bounds
    #: The shape that they fill or stream from, which a solver can fill at another spacing.
    source: "Source | None" = None

    tint: ClassVar[str] = "#4d94ff"

    def preview(self, g: Builder, size: Size, camera: Camera | None) -> Image:
        view = (camera or Camera.framing(g, self.box, size)).view
        drawn = g.draw_many(
            Shader("fluid/depth.frag", {"SHADED": 1}),
            outputs={"color": "rgba16f", "mask": "depth"},
            clear=(0.008, 0.009, 0.012, 1.0),
            **sprites(g, self.positions(g), view, size, 0.42 * self.spacing, least_radius=0.8),
        )
        return Image(drawn["color"])

    def positions(self, g: Builder) -> Value[np.ndarray]:
        return g.member(self.cloud, "positions")

    def contents(self, g: Builder) -> Any:
        return self.cloud

    def bounds(self) -> Bounds:
        return self.box


def _quad_vertices(positions: np.ndarray, view: View, radius_pixels: float) -> np.ndarray:
    """Six copies of each particle that may be too near for a point. The shader decides."""
    limit = 1.01 * radius_pixels / (view.lens[1] * LARGEST_POINT)
    if view.parallel:
        return np.repeat(positions if limit > 1 else positions[:0], 6, axis=0)
    axis = np.asarray(view.view_from_world)[2]
    depth = -(positions @ axis[:3] + axis[3])
    return np.repeat(positions[(depth < limit) & (depth > 0)], 6, axis=0)


def sprites(
    g: Builder,
    positions: Value[np.ndarray],
    view: Value[View],
    size: Size,
    radius: float,
    *,
    least_radius: float = 0.0,
    **uniforms: Any,
) -> dict[str, Any]:
    """The arguments of `Builder.draw` that draw each particle with fluid/sprite.vert."""
    quads = g.compute(_quad_vertices, positions, view, radius * size[1] / 2)
    uniforms |= {"camera": view, "radius": radius}
    uniforms |= {"largest_point": LARGEST_POINT, "least_radius": least_radius}
    calls = [
        Call({"position": g.buffer(positions)}, primitive="points", uniforms={"as_quads": False}),
        Call({"position": g.buffer(quads)}, uniforms={"as_quads": True}),
    ]
    return {"uniforms": uniforms, "vertex": SPRITE, "calls": calls, "size": size}
