"""The light that comes from all around: one colour, a made-up sky or a photograph."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import numpy as np

from passloom.api import (
    Builder,
    Camera,
    Color,
    File,
    Image,
    Param,
    Port,
    Shader,
    Size,
    Texture,
    Value,
    Vec3,
    node,
)
from passloom.files import images
from passloom_nodes.scene.lights import Light, scaled

_STYLES = ("uniform", "clear", "overcast", "file")
_SKY_SIZE = (1024, 512)
_CELLS = (64, 32)
_GLOSSY_SIZE = (96, 48)
GLOSSY_LEVELS = 5


@dataclass(frozen=True)
class Environment(Port):
    #: Radiance by latitude and longitude; see lib/environment.glsl.
    map: Texture
    #: A small map of mean radiance, with each texel's relative solid angle in alpha.
    cells: Texture
    #: The map blurred for each of `GLOSSY_LEVELS` even steps of roughness, from the bottom up.
    glossy: Texture
    #: Nine RGB coefficients of radiance, for lib/harmonics.glsl.
    harmonics: Value[np.ndarray]
    #: Irradiance on a level floor, over pi.
    skylight: Value[np.ndarray]

    tint: ClassVar[str] = "#7fd0f5"

    def preview(self, g: Builder, size: Size, camera: Camera | None) -> Image:
        size = (size[0], max(min(size[0] // 2, size[1]), 1))
        return Image(g.draw("preview/shrink.frag", {"image": self.map}, size=size))

    def contents(self, g: Builder) -> Any:
        return Image(self.map).contents(g)


def _colours(texels: np.ndarray) -> np.ndarray:
    return texels[0, :, :3]


def _summed(g: Builder, shader: str, cells: Texture, count: int) -> Value[np.ndarray]:
    sums = g.draw(shader, {"cells": cells}, size=(count, 1), format="rgba32f")
    return g.compute(_colours, g.readback(sums))


@node("environment")
def environment(
    g: Builder,
    sun: Light | None,
    *,
    style: Annotated[
        Literal["uniform", "clear", "overcast"], Param("The kind of sky, if there is no file.")
    ] = "clear",
    path: Annotated[
        File, Param("A latitude-longitude map, such as an HDR or EXR.", suffixes=images.SUFFIXES)
    ] = "",
    color: Annotated[Color, Param("A uniform sky's radiance; it tints the others.")] = (1, 1, 1),
    strength: Annotated[float, Param("Scales all of it.", 0, 1e6, slider=(0, 4))] = 1.0,
    clouds: Annotated[
        float, Param("How cloudy the sky is.", 0, 1, when=("style", "clear", "overcast"))
    ] = 0.45,
    ground: Annotated[
        Color, Param("Tints what is below the horizon.", when=("style", "clear", "overcast"))
    ] = (0.42, 0.38, 0.33),
    rotation: Annotated[float, Param("Turns it about +Y.", unit="°", slider=(-180, 180))] = 0.0,
) -> Environment:
    """Light from all around, also seen as the background.

    A clear sky glows around the wired sun, reddens as that sets, and darkens at night.
    """
    toward_sun: Vec3 = sun.place[:3] if sun and sun.is_sun else (0.45, 0.8, 0.4)
    uniforms: dict[str, Any] = {"tint": scaled(color, strength), "turn": rotation / 360 % 1}
    size = (2, 1) if style == "uniform" else _SKY_SIZE
    if path:
        file = g.upload(g.load(images.read_image, path)[::-1], "rgba32f")
        uniforms |= {"file": file.sampled(wrap="repeat_x")}
        uniforms |= {"encoded": not images.is_linear(Path(path))}
        size = file.size
    elif style != "uniform":
        uniforms |= {"sun": toward_sun, "clouds": clouds, "ground": ground}
    shader = Shader("scene/environment.frag", {"STYLE": _STYLES.index("file" if path else style)})
    drawn = g.draw(shader, uniforms, size=size, format="rgba32f", mipmaps=True)
    radiance = drawn.sampled(wrap="repeat_x")
    glossy = g.draw(
        Shader("scene/glossy.frag", {"LEVELS": GLOSSY_LEVELS}),
        {"environment": drawn.sampled("mipmap", "repeat_x")},
        size=(_GLOSSY_SIZE[0], _GLOSSY_SIZE[1] * GLOSSY_LEVELS),
    ).sampled(wrap="repeat_x")
    cells = g.draw(
        "scene/environment_cells.frag", {"environment": radiance}, size=_CELLS, format="rgba32f"
    )
    harmonics = _summed(g, "scene/harmonics.frag", cells, 9)
    return Environment(
        radiance, cells, glossy, harmonics, _summed(g, "scene/skylight.frag", cells, 1)
    )


def or_grey(g: Builder, given: Environment | None, grey: float = 0.6) -> Environment:
    """The wired environment, or an even light in its absence."""
    if given:
        return given
    even: Environment = environment(g, None, style="uniform", strength=grey)
    return even
