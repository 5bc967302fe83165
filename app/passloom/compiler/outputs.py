"""The passes that turn a node's output into an array or a picture."""

from typing import Any

from passloom.api.builder import Builder
from passloom.api.camera import Camera
from passloom.api.images import Image
from passloom.api.port import Port
from passloom.compiler.evaluate import Evaluator
from passloom.ir.digest import digest
from passloom.ir.resources import Resource, Size, Value


def handles_in(value: Any) -> list[Resource]:
    found: list[Resource] = []
    digest(value, found)
    return found


def sound_value(evaluator: Evaluator, address: str) -> Port:
    """The value at the address. Raises if any node behind it fails, even an optional one."""
    for error in evaluator.errors(address.partition(".")[0]):
        raise error.with_traceback(None)
    return evaluator.value(address)


def contents_of(evaluator: Evaluator, address: str) -> Any:
    """What `Renderer.read` returns, with handles in place of their content."""
    return evaluator.derive(address, "read", _contents, evaluator.value(address))


def drawing_targets(evaluator: Evaluator, address: str) -> list[Resource]:
    """What making an output takes, without copying an image to the CPU."""
    value = sound_value(evaluator, address)
    if isinstance(value, Image):
        return [value.texture]
    return handles_in(contents_of(evaluator, address))


def picture_of(evaluator: Evaluator, address: str, size: Size) -> tuple[Any, Image]:
    """The contents of an output's preview at full size, and that preview."""
    arguments = _full_view(evaluator, address, size)
    picture: tuple[Any, Image] = evaluator.derive(address, "picture", _picture, *arguments)
    return picture


def viewport_bytes(evaluator: Evaluator, address: str, size: Size) -> Value[Any]:
    """The same picture as RGBA bytes for a display."""
    arguments = _full_view(evaluator, address, size)
    shown: Value[Any] = evaluator.derive(address, "viewport", _displayed, *arguments)
    return shown


def thumbnail_bytes(evaluator: Evaluator, address: str, size: Size) -> Value[Any]:
    port = evaluator.value(address)
    shown: Value[Any] = evaluator.derive(address, "thumbnail", _displayed, port, size, None)
    return shown


def _full_view(evaluator: Evaluator, address: str, size: Size) -> tuple[Port, Size, Camera | None]:
    """An image keeps its own size. Anything else is seen through the graph's camera."""
    port = evaluator.value(address)
    if isinstance(port, Image):
        return port, size if port.reduced else port.size, None
    id = evaluator.document.camera_for(address)
    camera = evaluator.value(id) if id and not evaluator.errors(id) else None
    return port, size, camera if isinstance(camera, Camera) else None


def _contents(g: Builder, port: Port) -> Any:
    return port.contents(g)


def _picture(g: Builder, port: Port, size: Size, camera: Camera | None) -> tuple[Any, Image]:
    picture = port.preview(g, size, camera)
    return picture.contents(g), picture


def _displayed(g: Builder, port: Port, size: Size, camera: Camera | None) -> Value[Any]:
    picture = port.preview(g, size, camera)
    if picture.display and picture.texture.format == "rgba8":
        return g.readback(picture.texture, raw=True)
    uniforms = {"encoded": picture.display}
    shown = g.map("preview/display.glsl", [picture.texture], uniforms, format="rgba8")
    return g.readback(shown, raw=True)
