"""Handles to what passes make."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Generic, Literal, NamedTuple, TypeVar

T_co = TypeVar("T_co", covariant=True)
Size = tuple[int, int]
Format = Literal[
    "r8", "rgba8", "srgba8", "r16f", "rg16f", "rgba16f", "r32f", "rg32f", "rgba32f", "depth"
]
Filter = Literal["nearest", "linear", "mipmap"]
Wrap = Literal["clamp", "repeat", "mirror", "repeat_x"]

MAX_SIDE = 16384
#: Channels and bytes for each texel.
FORMATS: dict[Format, tuple[int, int]] = {
    "r8": (1, 1),
    "rgba8": (4, 4),
    "srgba8": (4, 4),
    "r16f": (1, 2),
    "rg16f": (2, 4),
    "rgba16f": (4, 8),
    "r32f": (1, 4),
    "rg32f": (2, 8),
    "rgba32f": (4, 16),
    "depth": (1, 4),
}


@dataclass(frozen=True)
class Resource:
    """The output called `name` of the pass whose id is `producer`."""

    producer: str
    name: str

    @cached_property
    def id(self) -> str:
        return f"{self.producer}.{self.name}"

    @cached_property
    def tag(self) -> bytes:
        """Follows its producer's content key, to make its own."""
        return self.name.encode()


@dataclass(frozen=True)
class Value(Resource, Generic[T_co]):
    """A Python object that exists only while a frame runs."""


@dataclass(frozen=True)
class Buffer(Resource):
    """An array on the GPU: vertices, indices or a uniform block."""


class Storage(NamedTuple):
    """What two textures must share for one to reuse the other's memory."""

    size: tuple[int, ...]
    format: Format
    mipmaps: bool = False

    @property
    def nbytes(self) -> int:
        base = prod(self.size) * FORMATS[self.format][1]
        return base * 4 // 3 if self.mipmaps else base


@dataclass(frozen=True)
class Texture(Resource):
    """Texels on the GPU, bottom row first. An upload of a `Value` has the size (0, 0) here."""

    size: Size
    format: Format
    mipmaps: bool = False
    filter: Filter = "linear"
    wrap: Wrap = "clamp"

    @cached_property
    def storage(self) -> Storage:
        return Storage(self.size, self.format, self.mipmaps)

    @property
    def channels(self) -> int:
        return FORMATS[self.format][0]

    def sampled(self, filter: Filter = "linear", wrap: Wrap = "clamp") -> "Texture":
        """The same texture, read with another filter or wrap."""
        return replace(self, filter=filter, wrap=wrap)
