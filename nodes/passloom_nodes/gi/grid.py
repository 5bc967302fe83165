"""The probe grid."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import numpy as np

from passloom.api import (
    Bounds,
    Builder,
    Camera,
    Image,
    Param,
    PassloomError,
    Port,
    Size,
    Vec3,
    merged_bounds,
    node,
)
from passloom_nodes.gi import lattice, spheres
from passloom_nodes.gi.lattice import MAX_PROBES, Lattice, as_table, table_size
from passloom_nodes.scene.geometry import Scene, studio
from passloom_nodes.scene.mesh import Mesh, world_triangles

_BY_HAND = ("placement", "by hand")


@dataclass(frozen=True)
class ProbeGrid(Port):
    lattice: Lattice
    scene: Scene

    tint: ClassVar[str] = "#c9b28a"

    @classmethod
    def default_name(cls) -> str:
        return "grid"

    def bounds(self) -> Bounds:
        return self.lattice.box

    def preview(self, g: Builder, size: Size, camera: Camera | None) -> Image:
        layers = self.scene.draw(g, (camera or Camera.framing(g, self.bounds(), size)).view, size)
        points = np.c_[self.lattice.points(), np.ones(self.lattice.count)]
        places = g.upload(as_table(points, table_size(len(points))), "rgba32f")
        radius = spheres.PROBE_RADIUS * self.lattice.spacing
        return spheres.over(g, studio(g, layers), layers, places, radius, "plain", {})

    def contents(self, g: Builder) -> Any:
        return {"positions": self.lattice.points()}


def _above_ground(mesh: Mesh) -> Bounds:
    """The box, drawn in level to what stands on the ground, if the mesh has one.

    A ground is a level sheet in the lower half that covers much of the footprint: half, if it is
    a square turned by 45 degrees.
    """
    corners = world_triangles([(piece.part, piece.world_from_model) for piece in mesh.pieces])
    (x0, y0, z0), (x1, y1, z1) = mesh.box
    if y1 <= y0:
        return mesh.box
    layer = np.round((corners[..., 1] - y0) / (y1 - y0) * 100).astype(int).clip(0, 100)
    top = layer.max(axis=1)
    level = top == layer.min(axis=1)
    areas = abs(np.cross(*(corners[level, i] - corners[level, 0] for i in (1, 2)))[:, 1]) / 2
    covered = np.bincount(top[level], areas, 101)[:50]
    grounds = np.flatnonzero(covered > 0.4 * (x1 - x0) * (z1 - z0))
    standing = corners[top > grounds.max(initial=-1)].reshape(-1, 3)
    if not len(standing):
        return mesh.box
    (x0, _, z0), (x1, _, z1) = standing.min(axis=0).tolist(), standing.max(axis=0).tolist()
    return (x0, y0, z0), (x1, y1, z1)


def _fitted(scene: Scene, spacing: float, probes: int) -> Lattice:
    parts = scene.parts()
    box = merged_bounds(_above_ground(p) if isinstance(p, Mesh) else p.bounds() for p in parts)
    if box is None:
        raise PassloomError('its scene has no bounds to fit; set placement to "by hand"')
    # An SDF's bounds leave out its planes, so it may always have a ground.
    ground = scene.bounds() if all(isinstance(part, Mesh) for part in parts) else None
    return lattice.ringed(lattice.spanning(box, spacing, probes, fitted=True), ground)


@node("probe_grid", category="Probes")
def probe_grid(
    g: Builder,
    scene: Scene,
    *,
    placement: Annotated[
        Literal["fitted", "by hand"], Param("Fit the scene, or fill the box from min to max.")
    ] = "fitted",
    min: Annotated[Vec3, Param("The least corner.", unit="m", when=_BY_HAND)] = (-2.0, 0.1, -2.0),
    max: Annotated[Vec3, Param("The greatest corner.", unit="m", when=_BY_HAND)] = (2.0, 3.0, 2.0),
    probes: Annotated[
        int, Param("The most probes in the box, if spacing is 0.", 8, MAX_PROBES, slider=(8, 8192))
    ] = 2048,
    spacing: Annotated[
        float, Param("Between probes; 0 lets their number decide.", 0, unit="m", slider=(0, 2))
    ] = 0.0,
) -> ProbeGrid:
    """Stand light probes in a scene, at any scale.

    A fitted grid is even around what stands on the ground, and adds up to three ever wider rings
    of probes over the rest of the ground.
    """
    if placement == "fitted":
        return ProbeGrid(_fitted(scene, spacing, probes), scene)
    if not np.less(min, max).all():
        raise PassloomError(f"max {max} must be above min {min} on every axis")
    return ProbeGrid(lattice.spanning((min, max), spacing, probes), scene)
