"""The base of everything that travels along a wire."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

from passloom.api.parameters import Vec3
from passloom.ir.resources import Size

if TYPE_CHECKING:
    from passloom.api.builder import Builder
    from passloom.api.camera import Camera
    from passloom.api.images import Image

#: The least and greatest corner of a box, in the world.
Bounds = tuple[Vec3, Vec3]


@dataclass(frozen=True)
class Port:
    """A value on a wire: a frozen record of plain data and resource handles."""

    #: The colour of its sockets and wires.
    tint: ClassVar[str] = "#a0a0a0"
    #: Parts that can be wired and read by themselves. Each is an attribute of the value.
    channels: ClassVar[Mapping[str, type["Port"]]] = {}

    @classmethod
    def default_name(cls) -> str:
        """The name of a node's only output."""
        return cls.__name__.lower()

    @classmethod
    def accepts(cls, other: type["Port"]) -> bool:
        """Whether an input of this type takes a wire from an output of that type.

        An output of the type `Port` itself, such as a reroute's, is judged when it has a value.
        """
        return issubclass(other, cls) or other is Port

    @classmethod
    def adopt(cls, value: Any) -> Self:
        """Turn an accepted value into one of this type."""
        return value

    def unbundled(self) -> tuple["Port", ...]:
        """What an input that takes many wires receives from one wire with this value."""
        return (self,)

    def preview(self, g: "Builder", size: Size, camera: "Camera | None") -> "Image":
        """A picture of the value, at most `size` large. Without a camera it frames itself."""
        raise NotImplementedError(f"{type(self).__name__} has no preview")

    def contents(self, g: "Builder") -> Any:
        """What `Renderer.read` returns. Handles in it are replaced by their content."""
        return self

    def bounds(self) -> Bounds | None:
        """Where the value is in the world, for framing it."""
        return None


def merged_bounds(boxes: Iterable[Bounds | None]) -> Bounds | None:
    """The least box around the given ones."""
    corners = [corner for box in boxes if box for corner in box]
    if not corners:
        return None
    x, y, z = zip(*corners, strict=True)
    return (min(x), min(y), min(z)), (max(x), max(y), max(z))
