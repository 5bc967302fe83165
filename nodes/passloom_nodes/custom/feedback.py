"""The feedback node, the only way to close a loop."""

from dataclasses import replace
from typing import Annotated, Literal

from passloom.api import DELAYED, Builder, Image, Param, node
from passloom_nodes.custom import targets


@node("feedback")
def feedback(
    g: Builder,
    image: Annotated[Image | None, DELAYED],
    initial: Image | None,
    *,
    format: Annotated[
        Literal["rgba8", "rgba16f", "rgba32f", "r16f", "r32f", "rg16f", "rg32f"],
        Param("An image of another format or size is converted."),
    ] = "rgba32f",
    size_from: targets.SizeFrom = "input",
    size_scale: targets.SizeScale = 1.0,
    size_pixels: targets.SizePixels = (512, 512),
    encoding: targets.Encoding = "auto",
) -> Image:
    """What `image` was one frame ago. Wire a later node back into it to make a loop.

    On frame 0 it gives `initial`, or zeros. Its size, encoding and camera come from `initial`.
    """
    size, reduced = targets.target_size(g, initial, size_from, size_scale, size_pixels)
    texture = g.earlier_texture(size, format)
    g.remember(texture, "image")
    if initial and g.frame == 0:
        texture = g.map("lib/copy.glsl", [initial.texture], size=size, format=format)
    result = Image(texture, targets.is_display(encoding, initial), reduced=reduced)
    return replace(result, camera=initial.camera, subject=initial.subject) if initial else result
