"""Textures as a user's shader wants to read them."""

from collections.abc import Collection
from typing import Any

import numpy as np

from passloom.api import Builder, Texture


def blank(g: Builder) -> Texture:
    """What an unwired sampler reads: zeros."""
    return g.upload(np.zeros((1, 1, 4), np.uint8), "rgba8")


def sampled(g: Builder, texture: Texture, words: Collection[str]) -> Texture:
    """The texture with the filter and wrap among `words`, and upside down if "flip" is one."""
    filter: Any = next((word for word in ("nearest", "mipmap") if word in words), "linear")
    wrap: Any = next((word for word in ("repeat", "repeat_x", "mirror") if word in words), "clamp")
    if "flip" in words or (filter == "mipmap" and not texture.mipmaps):
        uniforms = {"image": texture, "flip": "flip" in words}
        format = "rgba16f" if texture.format == "srgba8" else texture.format
        texture = g.draw(
            "custom/copy.frag",
            uniforms,
            size=texture.size,
            format=format,
            mipmaps=filter == "mipmap",
        )
    # An image that was given mipmaps is read through them unless another filter is asked for.
    smooth = filter == "linear" and texture.mipmaps and "linear" not in words
    return texture.sampled("mipmap" if smooth else filter, wrap)
