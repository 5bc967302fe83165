"""A floor and a sky to stand things in front of."""

import math
from typing import Annotated, Any, NamedTuple

from passloom.api import Builder, Camera, Color, Depth, Image, Param, Shader, node
from passloom_nodes.fluid.shadow import FluidShadow
from passloom_nodes.scene.environment import Environment, or_grey
from passloom_nodes.scene.lights import Light, scaled


class Backdrop(NamedTuple):
    color: Image
    depth: Depth


@node("backdrop")
def backdrop(
    g: Builder,
    camera: Camera,
    environment: Environment | None,
    sun: Light | None,
    shadow: FluidShadow | None,
    *,
    level: Annotated[float, Param("The floor's height.", unit="m", slider=(-2, 2))] = 0.0,
    tile: Annotated[float, Param("The side of a square.", 1e-6, 1e6, "m", (0.02, 2))] = 0.2,
    light_tile: Annotated[Color, Param("One colour of the floor.")] = (0.6, 0.58, 0.54),
    dark_tile: Annotated[Color, Param("The other.")] = (0.27, 0.27, 0.28),
) -> Backdrop:
    """An endless chequered floor under the environment."""
    sky = or_grey(g, environment)
    uniforms: dict[str, Any] = {
        "camera": camera.view,
        "environment": sky.map,
        "skylight": sky.skylight,
        "sunlight": scaled(sun.power, max(sun.place[1], 0) / math.pi * sun.is_sun)
        if sun
        else (0, 0, 0),
        "level": level,
        "tile": tile,
        "light_tile": light_tile,
        "dark_tile": dark_tile,
    }
    if shadow:
        uniforms |= {"sun_camera": shadow.camera.view, "sun_through": shadow.through}
    shader = Shader("scene/backdrop.frag", {"SHADOW": int(shadow is not None)})
    made = g.draw_many(shader, uniforms, {"color": "rgba16f", "depth": "r32f"})
    return Backdrop(Image(made["color"], camera=camera), Depth(made["depth"], camera=camera))
