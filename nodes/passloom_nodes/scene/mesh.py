"""The Mesh port: triangles on the GPU, drawn into a G-buffer or a shadow atlas."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from passloom.api import (
    Bounds,
    Buffer,
    Builder,
    Call,
    Shader,
    Size,
    Texture,
    Value,
    View,
    merged_bounds,
)
from passloom.files.model import Material, Part
from passloom_nodes.scene import shadow_atlas
from passloom_nodes.scene.boxes import corners
from passloom_nodes.scene.geometry import Casters, Grid, Plane, Scene
from passloom_nodes.scene.layers import FORMATS, Layers, Receivers

#: A material's maps, with the format that undoes their encoding and the texel that stands for none.
MAPS: Mapping[str, tuple[Any, tuple[int, ...]]] = {
    "base_color_map": ("srgba8", (255, 255, 255, 255)),
    "metal_rough_map": ("rgba8", (255, 255, 255, 255)),
    "normal_map": ("rgba8", (128, 128, 255, 255)),
    "emission_map": ("srgba8", (255, 255, 255, 255)),
}
_ATTRIBUTES = {"position": "positions", "normal": "normals", "texcoord": "uvs", "color": "colors"}


@dataclass(frozen=True)
class Piece:
    """The triangles of one material, placed in the world."""

    part: Part
    world_from_model: np.ndarray
    attributes: Mapping[str, Buffer]
    indices: Buffer
    #: All of `MAPS`, top row first.
    maps: Mapping[str, Texture]

    @property
    def material(self) -> Material:
        return self.part.material

    def call(self, uniforms: Mapping[str, Any], **options: Any) -> Call:
        material = self.material
        own = {
            "world_from_model": self.world_from_model,
            "base_color": material.base_color,
            "glow": material.emission,
            "metalness": material.metalness,
            "roughness": material.roughness,
            "alpha_cutoff": material.alpha_cutoff,
        }
        return Call(
            self.attributes, self.indices, uniforms={**own, **self.maps, **uniforms}, **options
        )


def uploaded(g: Builder, parts: Sequence[Part], world_from_model: np.ndarray) -> tuple[Piece, ...]:
    """Arrays go by way of their record, whose digest is remembered: a move hashes none."""
    blanks = {
        name: g.upload(np.array([[texel]], np.uint8), format)
        for name, (format, texel) in MAPS.items()
    }
    shared: dict[tuple[int, str], Texture] = {}

    def map_of(material: Material, name: str) -> Texture:
        texels, format = getattr(material, name), MAPS[name][0]
        if texels is not None and (id(texels), format) not in shared:
            texture = g.upload(g.member(material, name), format, mipmaps=True)
            shared[id(texels), format] = texture.sampled("mipmap", "repeat")
        return shared.get((id(texels), format), blanks[name])

    return tuple(
        Piece(
            part,
            world_from_model,
            {name: g.buffer(g.member(part, field)) for name, field in _ATTRIBUTES.items()},
            g.buffer(g.member(part, "triangles")),
            {name: map_of(part.material, name) for name in MAPS},
        )
        for part in parts
    )


def depth_planes(box: Bounds, view: View) -> tuple[float, float]:
    """The nearest and farthest depth to keep."""
    axis = np.asarray(view.view_from_world, float)[2]
    depths = -(corners(box) @ axis[:3] + axis[3])
    low, high = float(depths.min()), float(depths.max())
    margin = 0.01 * max(high - low, abs(high), 1e-20)
    if view.parallel:
        return max(low - margin, 0), max(high, 0) + margin
    # From inside the box, as near as a 24-bit mantissa allows, or nearer for a close-up.
    subject = float(np.linalg.norm(np.subtract(view.target, view.position)))
    far = max(high + margin, subject)
    return max(low - margin, min(1e-3 * far, 0.02 * subject)), far


@dataclass(frozen=True)
class Mesh(Scene):
    pieces: tuple[Piece, ...]
    box: Bounds

    tint: ClassVar[str] = "#2fb894"

    @classmethod
    def joined(cls, parts: Sequence["Mesh"]) -> "Mesh":
        box = merged_bounds(part.box for part in parts) or parts[0].box
        return cls(tuple(piece for part in parts for piece in part.pieces), box)

    def bounds(self) -> Bounds:
        return self.box

    @property
    def cut_out(self) -> bool:
        return any(piece.material.alpha_cutoff for piece in self.pieces)

    def draw(self, g: Builder, view: Value[View], size: Size, keep: Plane | None = None) -> Layers:
        materials = [piece.material for piece in self.pieces]
        defines = {
            name.upper(): int(any(getattr(each, name) is not None for each in materials))
            for name in MAPS
        }
        made = g.draw_many(
            Shader("scene/mesh.frag", defines | {"DISCARDS": int(self.cut_out or bool(keep))}),
            {
                "camera": view,
                "planes": g.compute(depth_planes, self.box, view),
                "keep": keep or (0, 0, 0, 1),
            },
            {**FORMATS, "mask": "depth"},
            size=size,
            vertex="scene/mesh.vert",
            calls=[piece.call({}, cull_back=not piece.material.two_sided) for piece in self.pieces],
        )
        glow = made["emission"] if any(any(each.emission) for each in materials) else None
        return Layers(view, made["depth"], made["normal_roughness"], made["albedo_metalness"], glow)

    def visibility(self, g: Builder, receivers: Receivers, casters: Casters) -> Texture:
        return shadow_atlas.visibility(g, self, corners(self.box), receivers, casters)

    def distances(self, g: Builder, grid: Grid, reach: float) -> Value[np.ndarray]:
        placed = [(piece.part, piece.world_from_model) for piece in self.pieces]
        return g.task(_distances, placed, grid, reach)


def world_triangles(placed: Sequence[tuple[Part, np.ndarray]]) -> np.ndarray:
    """(T, 3, 3) float32 corners of all the parts, each moved by its matrix."""
    moved = [(part.positions @ m[:3, :3].T + m[:3, 3])[part.triangles] for part, m in placed]
    return np.concatenate(moved, dtype=np.float32)


def _distances(placed: Sequence[tuple[Part, np.ndarray]], grid: Grid, reach: float) -> np.ndarray:
    from passloom_nodes.scene.voxels import signed_distances

    in_cells = (world_triangles(placed) - np.array(grid.origin)) / grid.cell
    return signed_distances(in_cells, grid.counts, reach / grid.cell) * np.float32(grid.cell)
