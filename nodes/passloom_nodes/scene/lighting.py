"""Lighting a G-buffer, and fog."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

from passloom.api import (
    Builder,
    Color,
    Depth,
    Format,
    Image,
    Param,
    Shader,
    Texture,
    Value,
    View,
    node,
)
from passloom_nodes.post.image import as_linear
from passloom_nodes.scene.environment import GLOSSY_LEVELS, Environment, or_grey
from passloom_nodes.scene.gbuffer import GBuffer
from passloom_nodes.scene.geometry import Casters, Scene
from passloom_nodes.scene.layers import Layers, Receivers
from passloom_nodes.scene.lights import Light, checked_lights
from passloom_nodes.scene.supersampling import resolved

MAX_SHADOWED = 16


def _by_nearness(casters: Sequence[Light], view: View) -> tuple[int, ...]:
    """Suns first, then lamps from the camera outward."""
    distances = [each.place[3] * math.dist(each.place[:3], view.position) for each in casters]
    return tuple(sorted(range(len(casters)), key=distances.__getitem__))


def _part(order: tuple[int, ...], start: int, count: int) -> tuple[int, ...]:
    return order[start : start + count]


def _arranged(
    casters: Sequence[Light], order: Sequence[int], others: Sequence[Light]
) -> list[Light]:
    return [*(casters[index] for index in order), *others]


def shadows(
    g: Builder, scene: Scene, receivers: Receivers, lights: Sequence[Light], most: int, samples: int
) -> tuple[dict[str, int], dict[str, Any]]:
    """The defines LIGHTS and SHADOWED, and the uniforms `lights` and `shadows0` to `shadows3`.

    The first SHADOWED lights, which are those nearest the receivers' camera, have a channel each.
    """
    casters = tuple(light for light in checked_lights(lights) if light.shadows)
    count = min(len(casters), most)
    order: Value[tuple[int, ...]] = (
        g.compute(_by_nearness, casters, receivers.view)
        if receivers.view and count < len(casters)
        else g.constant(tuple(range(len(casters))))
    )
    others = [light for light in lights if not light.shadows]
    uniforms: dict[str, Any] = {"lights": g.compute(_arranged, casters, order, others)}
    for start in range(0, count, 4):
        size = min(count - start, 4)
        group = Casters(casters, g.compute(_part, order, start, size), size, samples)
        visible = scene.visibility(g, receivers, group)
        same_size = visible.size == receivers.places.size
        uniforms[f"shadows{start // 4}"] = visible.sampled("nearest" if same_size else "linear")
    return {"LIGHTS": len(lights), "SHADOWED": count}, uniforms


def each_light(lights: Sequence[Light], shuffled: int = 0) -> dict[str, str]:
    """The include "each_light": `EACH(index, light)` for every one of the uniform `lights`.

    On llvmpipe, reading a uniform costs as much as four multiplications, so a lamp without a cone
    is marked and reads half as many. The first `shuffled` lights may come in any order.
    """
    bare = [not light.is_sun and light.cone == (0, 1) for light in lights]
    bare[:shuffled] = [all(bare[:shuffled])] * shuffled
    lines = (f"EACH({i}, {'bare_lamp' * each}(lights[{i}]))" for i, each in enumerate(bare))
    return {"each_light": "\n".join(lines)}


def sky_for(g: Builder, environment: Environment | None, *, lit: bool) -> Environment:
    """The wired environment. Without one, a scene that nothing else lights gets an even light."""
    return or_grey(g, environment, 0.0 if lit else 0.8)


def shade(
    g: Builder,
    scene: Scene,
    layers: Layers,
    lights: Sequence[Light],
    sky: Environment,
    irradiance: Texture | None = None,
    *,
    shadow_casters: int = 8,
    shadow_samples: int = 12,
    reflections: Texture | None = None,
) -> Texture:
    """The light that leaves each pixel of the layers toward their camera."""
    defines, uniforms = shadows(
        g, scene, Receivers.of(layers), lights, shadow_casters, shadow_samples
    )
    defines |= layers.defines | {"LEVELS": GLOSSY_LEVELS, "PROBES": int(irradiance is not None)}
    defines |= {"REFLECTIONS": int(reflections is not None)}
    table: Format = "rgba32f" if layers.coat else "rg32f"
    uniforms |= layers.uniforms | {
        "environment": sky.map,
        "glossy": sky.glossy,
        "sky_harmonics": sky.harmonics,
        "reflectance": g.draw("scene/reflectance.frag", {}, size=(32, 32), format=table),
        "irradiance": irradiance,
        "reflections": reflections,
    }
    casters_first = sorted(lights, key=lambda light: not light.shadows)
    each = each_light(casters_first, sum(light.shadows for light in lights))
    shader = Shader("scene/lighting.frag", defines, each)
    return g.draw(shader, uniforms, size=layers.size, mask=layers.mask)


@node("lighting")
def lighting(
    g: Builder,
    gbuffer: GBuffer,
    lights: Sequence[Light],
    environment: Environment | None,
    irradiance: Image | None,
    reflections: Image | None = None,
    *,
    shadow_casters: Annotated[
        int, Param("How many lights cast shadows: suns, then the nearest lamps.", 0, MAX_SHADOWED)
    ] = 8,
    shadow_samples: Annotated[
        int, Param("More gives smoother soft shadows; 1 gives hard ones.", 1, 32)
    ] = 12,
) -> Image:
    """Light a G-buffer with lights, their shadows and the environment.

    The shading conserves energy. `irradiance`, as probes give it, replaces the environment's
    diffuse light, and `reflections` its mirror image, as far as their alpha says. A coat of water
    is shaded as a second layer.
    """
    sky = sky_for(g, environment, lit=bool(lights or irradiance))
    ambient = as_linear(g, irradiance).texture if irradiance else None
    mirrored = as_linear(g, reflections).texture if reflections else None
    if mirrored and mirrored.size == gbuffer.finest.size:
        mirrored = mirrored.sampled("nearest")

    def lit(layers: Layers) -> Texture:
        return shade(
            g, gbuffer.scene, layers, lights, sky, ambient,
            shadow_casters=shadow_casters, shadow_samples=shadow_samples, reflections=mirrored,
        )  # fmt: skip

    texture = (
        resolved(g, gbuffer.layers, gbuffer.fine, lit) if gbuffer.fine else lit(gbuffer.layers)
    )
    return Image(texture, camera=gbuffer.camera, subject=gbuffer.scene)


@node("fog")
def fog(
    g: Builder,
    image: Image,
    depth: Depth,
    environment: Environment | None,
    *,
    color: Annotated[Color, Param("The fog's light; it tints the environment's, if wired.")] = (
        1,
        1,
        1,
    ),
    distance: Annotated[
        float, Param("How far through it 37% still shows.", 1e-6, unit="m", slider=(1, 200))
    ] = 40.0,
    height: Annotated[
        float, Param("The climb over which it thins to 37%.", 1e-6, unit="m", slider=(0.5, 50))
    ] = 10.0,
) -> Image:
    """Fade an image with distance, most near the ground."""
    uniforms = {
        "camera": depth.seen_from().view,
        "color": color,
        "density": 1 / distance,
        "falloff": 1 / height,
        "sky": environment and environment.cells.sampled(wrap="repeat_x"),
    }
    linear, shader = as_linear(g, image), Shader("scene/fog.glsl", {"SKY": int(bool(environment))})
    return linear.redrawn(
        g.map(shader, [linear.texture, depth.texture.sampled("nearest")], uniforms)
    )
