"""The GBuffer port, and the nodes that merge G-buffers and replace their channels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, ClassVar

from passloom.api import (
    Bounds,
    Builder,
    Camera,
    Depth,
    Format,
    Image,
    Normals,
    PassloomError,
    Port,
    Shader,
    Size,
    node,
)
from passloom_nodes.post.image import as_linear
from passloom_nodes.scene.camera import last_view
from passloom_nodes.scene.geometry import Scene, nearest_of, studio, together
from passloom_nodes.scene.layers import FORMATS, Layers

#: The channels that scene/channel.frag takes out of the layers.
_UNPACKED: Mapping[str, Format] = {
    "normal": "rgba16f",
    "albedo": "rgba16f",
    "roughness": "r16f",
    "metalness": "r16f",
    "emission": "rgba16f",
    "occlusion": "r16f",
    "coat": "r16f",
    "motion": "rg32f",
}


@dataclass(frozen=True)
class GBuffer(Port):
    """What is to be lit at each pixel. Make one with `GBuffer.of`."""

    #: At the pixels' centres, which is what the channels show.
    layers: Layers
    #: At twice the width and height, if supersampled. It is averaged only after lighting.
    fine: Layers | None
    scene: Scene

    depth: Depth
    normal: Normals
    albedo: Image
    roughness: Image
    metalness: Image
    emission: Image
    occlusion: Image
    #: How wet the surface is.
    coat: Image
    #: The way in uv that a still point has come across the picture since the last frame.
    motion: Image

    tint: ClassVar[str] = "#e0709a"
    channels: ClassVar[Mapping[str, type[Port]]] = (
        {"depth": Depth} | dict.fromkeys(_UNPACKED, Image) | {"normal": Normals}
    )

    @classmethod
    def of(cls, g: Builder, scene: Scene, layers: Layers, fine: Layers | None = None) -> "GBuffer":
        shader = Shader("scene/channel.frag", layers.defines)
        textures = {"depth": layers.depth}
        for name, format in _UNPACKED.items():
            moved = {"last_camera": last_view(g, layers.view)} if name == "motion" else {}
            uniforms = layers.uniforms | moved
            textures |= g.draw_many(shader, uniforms, {name: format}, size=layers.size)
        kinds: Any = cls.channels
        camera = Camera(layers.view)
        images = {n: kinds[n](each, camera=camera, subject=scene) for n, each in textures.items()}
        return cls(layers, fine, scene, **images)

    @property
    def camera(self) -> Camera:
        return Camera(self.layers.view)

    @property
    def finest(self) -> Layers:
        """The layers to light."""
        return self.fine or self.layers

    def changed(self, g: Builder, change: Callable[[Layers], Layers]) -> "GBuffer":
        """This G-buffer with a change made to both its sets of layers."""
        return GBuffer.of(g, self.scene, change(self.layers), self.fine and change(self.fine))

    def preview(self, g: Builder, size: Size, camera: Camera | None) -> Image:
        return studio(g, self.finest).preview(g, size, camera)

    def contents(self, g: Builder) -> Any:
        return {name: getattr(self, name).contents(g) for name in self.channels}

    def bounds(self) -> Bounds | None:
        return self.scene.bounds()


@node("merge")
def merge(g: Builder, gbuffers: Sequence[GBuffer]) -> GBuffer:
    """Keep the nearest of several G-buffers at each pixel. Their scenes then shadow each other."""
    if not gbuffers:
        raise PassloomError("wire GBuffers into its input 'gbuffers'")
    if len({each.camera for each in gbuffers}) > 1:
        raise PassloomError("its G-buffers were drawn by different cameras")

    def merged(layers: list[Layers]) -> Layers:
        return reduce(lambda first, second: nearest_of(g, first, second), layers)

    supersampled = any(each.fine for each in gbuffers)
    fine = merged([each.finest for each in gbuffers]) if supersampled else None
    scene = together([each.scene for each in gbuffers])
    return GBuffer.of(g, scene, merged([each.layers for each in gbuffers]), fine)


@node("set_channels")
def set_channels(
    g: Builder,
    gbuffer: GBuffer,
    normal: Normals | None,
    albedo: Image | None,
    roughness: Image | None,
    metalness: Image | None,
    emission: Image | None,
    occlusion: Image | None,
) -> GBuffer:
    """Put your own images in place of a G-buffer's channels."""
    colours = {"albedo": albedo, "emission": emission}
    images = {
        "normal": normal,
        "roughness": roughness,
        "metalness": metalness,
        "occlusion": occlusion,
    }
    images |= {name: as_linear(g, image) for name, image in colours.items() if image}
    given = {f"new_{name}": image.texture for name, image in images.items() if image}
    defines = {f"NEW_{name.upper()}": 1 for name, image in images.items() if image}

    def change(layers: Layers) -> Layers:
        outputs = {name: FORMATS[name] for name in ("normal_roughness", "albedo_metalness")}
        outputs |= {"emission": FORMATS["emission"]} if emission else {}
        outputs |= {"occlusion": "r16f"} if occlusion else {}
        shader = Shader("scene/set_channels.frag", layers.defines | defines)
        made = g.draw_many(shader, layers.uniforms | given, outputs, size=layers.size)
        return layers.replaced(made)

    return gbuffer.changed(g, change)
