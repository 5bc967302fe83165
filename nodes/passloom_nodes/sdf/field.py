"""Putting an SDF into a shader."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from passloom.api import Builder, PassloomError, Shader, Vec3
from passloom_nodes.sdf import boxes, rewriting
from passloom_nodes.sdf.glue import TABLE_BITS, Writer
from passloom_nodes.sdf.tree import Term

#: llvmpipe ends all loops after 65,535 rounds in one pixel. The rest is for the including shader.
MAX_ROUNDS = 63_000
MIN_STEPS, MAX_STEPS = 32, 384
#: Evaluations of the field after a march: the normal, the material and the occlusion.
SHADING_SAMPLES = 10
#: The 16 KB that every driver allows a uniform block.
MAX_NUMBERS = 1024
#: Beyond this, 32-bit floats cannot number the table's rows.
MAX_ROWS = 2**24
_EVERYWHERE = boxes.centred(1e15, 1e15, 1e15)


@dataclass(frozen=True)
class Extent:
    """As a uniform, it fills `SdfExtent` of sdf/field.glsl, which explains the fields."""

    low: Vec3
    high: Vec3
    rough_low: Vec3
    rough_high: Vec3
    step_factor: float
    size: float
    steps: int


@dataclass(frozen=True)
class Field:
    """For a shader that includes sdf/field.glsl or sdf/trace.glsl.

    Draw it as `g.draw(field.shader("mine.frag"), field.uniforms(g) | your_uniforms)`.
    """

    defines: Mapping[str, int]
    generated: Mapping[str, str]
    numbers: np.ndarray
    table: np.ndarray
    planes: np.ndarray
    extent: Extent

    def shader(self, file: str | Path, defines: Mapping[str, int | str] | None = None) -> Shader:
        return Shader(file, {**self.defines, **(defines or {})}, self.generated)

    def uniforms(self, g: Builder) -> dict[str, Any]:
        return {
            "SdfNumbers": g.buffer(self.numbers),
            "sdf_table": g.upload(self.table, "rgba32f").sampled("nearest"),
            "sdf_planes": self.planes,
            "sdf_extent": self.extent,
            "sdf_zero": 0,
        }


@lru_cache(maxsize=8)
def field_of(root: Term) -> Field:
    rest, planes = rewriting.without_planes(rewriting.compact(root))
    writer = Writer()
    writer.define("sdf_tree", rest)
    if len(writer.rows) > MAX_NUMBERS or writer.table.length > MAX_ROWS:
        raise PassloomError("its SDF has too many numbers; put like shapes into one union")
    # A sample also takes a round of the loop that it is in, and one for each plane.
    steps = MAX_ROUNDS // (writer.rounds + 2 + len(planes) // 3) - SHADING_SAMPLES
    if steps < MIN_STEPS:
        raise PassloomError(
            f"its SDF tests {writer.rounds:,} shapes, copies or edges at one point, and the limit "
            f"is about {MAX_ROUNDS // (MIN_STEPS + SHADING_SAMPLES):,}"
        )
    ends = rest.box or boxes.centred(0, 0, 0)
    extent = Extent(
        *(_EVERYWHERE if rewriting.is_endless(rest) else ends),
        *(rewriting.rough_box(rest, _EVERYWHERE) or ends),
        step_factor=rest.step,
        size=boxes.diagonal(ends) or 1.0,
        steps=min(steps, MAX_STEPS),
    )
    defines = {
        "SDF_NUMBERS": len(writer.rows),
        "SDF_TABLE_BITS": TABLE_BITS,
        "SDF_PLANES": len(planes) // 3,
    }
    numbers, table = np.array(writer.rows, np.float32), writer.table.texels()
    rows = np.array(planes, np.float32)
    return Field(defines, writer.files(), numbers, table, rows, extent)
