"""The Sdf port, and what every scene can do, done by marching rays."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from passloom.api import (
    Bounds,
    Builder,
    Call,
    Camera,
    Format,
    Image,
    Size,
    Texture,
    Value,
    Vec2,
    View,
)
from passloom_nodes.scene import boxes
from passloom_nodes.scene.geometry import Casters, Grid, Plane, Scene
from passloom_nodes.scene.layers import FORMATS, Layers, Receivers
from passloom_nodes.sdf.field import Field, field_of
from passloom_nodes.sdf.tree import Term, union

_KEEP_ALL = (0.0, 0.0, 0.0, 1.0)
_BAKE_WIDTH = 2048


@dataclass(frozen=True)
class Sdf(Scene):
    """A solid, as the signed distance to its surface: negative inside."""

    term: Term

    tint: ClassVar[str] = "#46c9a0"

    @classmethod
    def joined(cls, parts: Sequence[Any]) -> "Sdf":
        return cls(union([part.term for part in dict.fromkeys(parts)]))

    @property
    def field(self) -> Field:
        """What a shader needs to sample or trace this SDF."""
        return field_of(self.term)

    def bounds(self) -> Bounds | None:
        return self.term.box

    def draw(self, g: Builder, view: Value[View], size: Size, keep: Plane | None = None) -> Layers:
        return self.march(g, view, size, keep)[0]

    def march(
        self,
        g: Builder,
        view: Value[View],
        size: Size,
        keep: Plane | None = None,
        ambient: Vec2 | None = None,
        mask: Texture | None = None,
    ) -> tuple[Layers, Texture]:
        """The layers, and each ray's steps. `ambient` is the occlusion's strength and reach."""
        field = self.field
        outputs: dict[str, Format] = {**FORMATS, "steps": "r16f"}
        outputs |= {"occlusion": "r16f"} if ambient else {}
        uniforms = {"camera": view, "keep": keep or _KEEP_ALL, "ambient": ambient or (0.0, 1.0)}
        shader = field.shader("sdf/raymarch.frag")
        made = g.draw_many(shader, field.uniforms(g) | uniforms, outputs, size=size, mask=mask)
        steps = made.pop("steps")
        return Layers(view, **made), steps

    def preview(self, g: Builder, size: Size, camera: Camera | None) -> Image:
        if camera:
            return super().preview(g, size, camera)
        box = self.bounds() or boxes.centred(1, 0.1, 1)
        stage = (*boxes.middle(box), 0.6 * boxes.diagonal(box) or 1.0)
        uniforms = {"camera": Camera.framing(g, box, size).view, "stage": stage}
        shader = self.field.shader("sdf/thumbnail.frag")
        return Image(g.draw(shader, self.field.uniforms(g) | uniforms, size=size))

    def visibility(self, g: Builder, receivers: Receivers, casters: Casters) -> Texture:
        # A call for each light gives each its own allowance of loop rounds.
        lights = casters.lights(g)
        calls = [
            Call(uniforms={"light": g.member(lights, index), "channel": channel})
            for index, channel in enumerate(np.eye(4)[: casters.count])
        ]
        return g.draw(
            self.field.shader("sdf/shadow.frag", receivers.defines),
            self.field.uniforms(g) | receivers.uniforms | {"care": float(casters.samples)},
            format="rgba8",
            size=receivers.places.size,
            calls=calls,
            mask=receivers.mask,
            blend="min" if casters.count > 1 else "none",
            clear=(1.0, 1.0, 1.0, 1.0),
        )

    def distances(self, g: Builder, grid: Grid, reach: float) -> Value[np.ndarray]:
        total = math.prod(grid.counts)
        uniforms = {"origin": grid.origin, "cell": grid.cell, "counts": grid.counts}
        baked = g.draw(
            self.field.shader("sdf/bake.frag"),
            self.field.uniforms(g) | uniforms,
            format="r32f",
            size=(min(total, _BAKE_WIDTH), math.ceil(total / _BAKE_WIDTH)),
        )
        return g.compute(_as_grid, g.readback(baked), grid.counts)


def _as_grid(texels: np.ndarray, counts: tuple[int, int, int]) -> np.ndarray:
    return texels.reshape(-1)[: math.prod(counts)].reshape(counts)
