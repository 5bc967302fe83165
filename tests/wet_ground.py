"""A wet floor for the weather nodes' tests, and independent optics."""

from itertools import product

import numpy as np

from scenes import build, camera_rays

FLOODED = {"water_level": 1}
#: Almost straight down, on about 7 m of ground.
FROM_ABOVE = {"position": (0, 10, 0.01), "target": (0, 0, 0), "fov": 40}
_FACES = ("1 2 4 3", "5 7 8 6", "1 5 6 2", "3 4 8 7", "1 3 7 5", "2 6 8 4")


def box_file(path, low, high, albedo, glow=0):
    corners = product(*zip(low, high, strict=True))
    red, green, blue = np.broadcast_to(albedo, 3)
    material = path.with_suffix(".mtl")
    material.write_text(f"newmtl m\nKd {red} {green} {blue}\nKe {glow} {glow} {glow}\nPr 0.8\n")
    lines = [f"mtllib {material.name}", "usemtl m", *(f"v {x} {y} {z}" for x, y, z in corners)]
    path.write_text("\n".join([*lines, *(f"f {face}" for face in _FACES)]))
    return path


def wet_floor(folder, view=FROM_ABOVE, wetness=None, coat=None, *, albedo=0.5, sky=None):
    """The nodes `drawn`, `wetness`, `wet`, `sky` and `lit`. The sky is black unless given."""
    floor = box_file(folder / "floor.obj", (-100, -0.1, -100), (100, 0, 100), albedo)
    return build(
        camera=("camera", view),
        floor=("mesh_file", {"path": floor}),
        drawn=("raster", {}, {"meshes": "floor", "camera": "camera"}),
        wetness=("wetness", wetness or {}),
        wet=("wet_road", coat or {}, {"gbuffer": "drawn", "wetness": "wetness"}),
        sky=sky or ("environment", {"style": "uniform", "strength": 0}),
        lit=("lighting", {}, {"gbuffer": "wet", "environment": "sky"}),
    )


def ground_points(view, size):
    """The x and z of the plane y = 0 at each pixel."""
    rays = camera_rays(**view, size=size)
    points = view["position"] - rays * view["position"][1] / rays[..., 1:2]
    return points[..., 0], points[..., 2]


def pixel_of(point, view, size):
    """The row and column at which a point is seen, counted from the picture's corner."""
    rays = camera_rays(**view, size=size)
    axes = [rays[1, 0] - rays[0, 0], rays[0, 1] - rays[0, 0], np.subtract(view["position"], point)]
    return np.linalg.solve(np.transpose(axes), -rays[0, 0])[:2] + 0.5


def fresnel(degrees, ior=1.333):
    """The mean of the two polarisations, from the textbook's amplitudes."""
    incident = np.cos(np.radians(degrees))
    refracted = np.sqrt(1 - (1 - incident**2) / ior**2)
    s = (incident - ior * refracted) / (incident + ior * refracted)
    p = (ior * incident - refracted) / (ior * incident + refracted)
    return (s**2 + p**2) / 2
