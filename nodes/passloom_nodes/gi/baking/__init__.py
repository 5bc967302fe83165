"""The CPU's part of a probe bake. Nodes import it late, since it loads numba.

    bvh        the nearest triangle along a ray
    model      meshes with their materials
    sight      what a batch of probes sees, of meshes and SDFs together
    placement  getting probes out of solids and up to surfaces
    nearness   each probe's map of how near things are
    patches    sharing surfels among the rays that meet one place
    stages     the survey and the bake

numba's cache watches only a kernel's own file, so no kernel calls one in another file.
"""

from .model import indexed
from .stages import bake, moved

__all__ = ["bake", "indexed", "moved"]
