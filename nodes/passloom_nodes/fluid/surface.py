"""From splatted depth to a smooth surface and its normals."""

from dataclasses import replace
from typing import Annotated, Literal

from passloom.api import Builder, Depth, Image, Normals, Param, Shader, node
from passloom_nodes.fluid.particles import Particles

Radius = Annotated[float, Param("Reach, in particle spacings.", 0, 16, slider=(0, 8))]
Rounds = Annotated[int, Param("More gives a calmer surface.", 1, 8)]
#: For depth that was not drawn from particles, in metres.
DEFAULT_SPACING = 0.025
_TAPS = 4


def spacing_of(image: Image) -> float:
    return image.subject.spacing if isinstance(image.subject, Particles) else DEFAULT_SPACING


def _smoothed(
    g: Builder, depth: Depth, radius: float, tolerance: float, rounds: int, *, narrow: bool
) -> Depth:
    """Filter across and then up in each round. The last round is finer, and hides the taps."""
    shader = Shader("fluid/smooth.frag", {"NARROW": int(narrow), "TAPS": _TAPS})
    spacing, texture = spacing_of(depth), depth.texture
    for index in range(rounds):
        # Rounds of different reach do not put their taps on the same pixels.
        share = 0.3 if index == rounds - 1 > 0 else 0.83**index
        for axis in ((1, 0), (0, 1)):
            uniforms = {
                "depth": texture,
                "camera": depth.seen_from().view,
                "axis": axis,
                "radius": radius * spacing * share,
                "tolerance": tolerance * spacing,
            }
            texture = g.draw(shader, uniforms, size=depth.size, format="r32f", mask=depth.mask)
    return replace(depth, texture=texture)


@node("bilateral_blur")
def bilateral_blur(
    g: Builder,
    depth: Depth,
    *,
    radius: Radius = 3.0,
    rounds: Rounds = 3,
    tolerance: Annotated[
        float,
        Param("The step in depth that counts as an edge, in spacings.", 0.1, 100, slider=(0.5, 10)),
    ] = 3.0,
) -> Depth:
    """Smooth a depth image without blending across silhouettes."""
    return _smoothed(g, depth, radius, tolerance, rounds, narrow=False)


@node("narrow_range_filter", title="Narrow-Range Filter")
def narrow_range_filter(
    g: Builder,
    depth: Depth,
    *,
    radius: Radius = 3.0,
    rounds: Rounds = 3,
    tolerance: Annotated[
        float,
        Param("Half the range of depths that count, in spacings.", 0.1, 100, slider=(0.5, 10)),
    ] = 3.0,
) -> Depth:
    """Smooth a depth image and round its rims (Truong and Yuksel 2018).

    Samples much nearer than the centre are ignored along with their mirror samples, and those much
    farther are clamped.
    """
    return _smoothed(g, depth, radius, tolerance, rounds, narrow=True)


@node("normal_reconstruction")
def normal_reconstruction(
    g: Builder,
    depth: Depth,
    *,
    method: Annotated[
        Literal["smaller_step", "naive"],
        Param("Naive always takes the next pixel, and shows the seams that this leaves."),
    ] = "smaller_step",
) -> Normals:
    """The surface's normals in world space, from differences of depth."""
    shader = Shader("fluid/normals.frag", {"NAIVE": int(method == "naive")})
    uniforms = {"depth": depth.texture, "camera": depth.seen_from().view}
    texture = g.draw(shader, uniforms, size=depth.size, mask=depth.mask)
    return Normals.adopt(replace(depth, texture=texture))
