"""The camera."""

import math
from typing import Annotated

from passloom.api import Builder, Camera, Param, PassloomError, Value, Vec2, Vec3, View, node


def pixel_jitter(frame: int) -> Vec2:
    """A frame's offset within a pixel, from -0.5 to 0.5: 16 points of the Halton (2, 3) set."""

    def halton(base: int) -> float:
        index = frame % 16 + 1
        return sum(index // base**digit % base / base ** (digit + 1) for digit in range(5))

    return halton(2) - 0.5, halton(3) - 0.5


def last_view(g: Builder, view: Value[View]) -> Value[View]:
    """The view one frame ago; on frame 0, the view itself."""
    earlier = g.earlier_value()
    g.remember(earlier, view)
    return g.compute(_either, earlier, view)


def _either(view: View | None, otherwise: View) -> View:
    return view or otherwise


@node("camera")
def camera(
    g: Builder,
    *,
    position: Annotated[Vec3, Param("Where the eye is.", unit="m")] = (1.6, 1.3, 2.4),
    target: Annotated[Vec3, Param("What it looks at.", unit="m")] = (0.0, 0.3, 0.0),
    fov: Annotated[float, Param("Vertical field of view.", 1, 170, "°", (10, 110))] = 40.0,
    jitter: Annotated[
        float, Param("Shakes the rays on each frame, for temporal anti-aliasing.", 0, 4, "px")
    ] = 0.0,
) -> Camera:
    """A perspective camera with +Y up. Orbiting in the viewport edits it."""
    if math.dist(position, target) < 1e-9:
        raise PassloomError("position and target are the same point")
    (x, y), (width, height) = pixel_jitter(g.frame) if jitter else (0, 0), g.size
    shift = 2 * jitter * x / width, 2 * jitter * y / height
    view = View(position, target, fov, width / height, shift=shift)
    return Camera(g.constant(view, varies="camera"))
