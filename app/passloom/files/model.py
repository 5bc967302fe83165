"""What a model file is read into. Colours are linear, except in the maps."""

from dataclasses import dataclass

import numpy as np

MAX_TRIANGLES = 20_000_000


@dataclass(frozen=True, eq=False)
class Material:
    """glTF's metal-roughness material. The defaults are for a mesh that has none.

    A map is uint8 (height, width, 4), top row first, and multiplies its factor. Base colour and
    emission maps are sRGB. The metal-rough map has roughness in green and metalness in blue.
    """

    base_color: tuple[float, float, float, float] = (0.7, 0.7, 0.7, 1.0)
    metalness: float = 0.0
    roughness: float = 0.6
    emission: tuple[float, float, float] = (0.0, 0.0, 0.0)
    two_sided: bool = True
    alpha_cutoff: float = 0.0  # a lower alpha is a hole
    base_color_map: np.ndarray | None = None
    metal_rough_map: np.ndarray | None = None
    normal_map: np.ndarray | None = None
    emission_map: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Part:
    """All the triangles of one material, in world space and counter-clockwise from the front."""

    positions: np.ndarray  # (V, 3) float32
    normals: np.ndarray  # (V, 3) float32, unit
    uvs: np.ndarray  # (V, 2) float32, with v = 0 at the bottom row of a map
    colors: np.ndarray  # (V, 4) float32
    triangles: np.ndarray  # (T, 3) uint32
    material: Material


@dataclass(frozen=True, eq=False)
class Model:
    parts: tuple[Part, ...]
    bounds: np.ndarray  # (2, 3): the lowest corner, then the highest
    warnings: tuple[str, ...] = ()  # a line for each material file or texture that was left out


@dataclass(frozen=True, eq=False)
class Piece:
    """One mesh as a format's reader found it: unchecked, untransformed and maybe incomplete."""

    positions: np.ndarray
    triangles: np.ndarray
    material: Material | None = None
    normals: np.ndarray | None = None
    uvs: np.ndarray | None = None
    colors: np.ndarray | None = None  # three or four columns
    world_from_piece: np.ndarray | None = None
