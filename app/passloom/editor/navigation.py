"""Moving the camera node: orbit, pan, zoom, frame and walk."""

import math
from collections.abc import Callable
from dataclasses import replace

from pyglm import glm

from passloom.api.camera import View
from passloom.api.parameters import Vec3
from passloom.api.port import Bounds
from passloom.document import animation, edits
from passloom.document.model import Document
from passloom.ir.errors import GraphError, quote

_STEEPEST = math.radians(89.5)
_NEAREST, _FARTHEST = 1e-3, 1e6
_UP = glm.dvec3(0, 1, 0)
_PLACE = ("position", "target")


def steered(document: Document, address: str, move: Callable[[View], View]) -> Document:
    """The document after a move of the camera that sees `address`."""
    id = document.camera_for(address)
    if id is None or (description := document.nodes[id].description) is None:
        raise GraphError("add a Camera node to look around")
    params = document.nodes[id].params
    if any(animation.is_animated(description.parameters[n], params[n]) for n in _PLACE):
        raise GraphError(f"the camera {quote(id)} is animated, so the viewport cannot move it")
    fov = animation.value_at(description.parameters["fov"], params["fov"], 0, document.fps)
    view = move(View(params["position"], params["target"], fov))
    for name in _PLACE:
        rounded = tuple(round(x, 6) for x in getattr(view, name))
        document = edits.set_parameter(document, f"{id}.{name}", rounded)
    return document


def _plain(vector: glm.dvec3) -> Vec3:
    return vector.x, vector.y, vector.z


def _arm(view: View) -> glm.dvec3:
    """From the target to the eye."""
    arm = glm.dvec3(view.position) - glm.dvec3(view.target)
    return arm if glm.length(arm) > 0 else glm.dvec3(0, 0, 1)


def _axes(view: View) -> tuple[glm.dvec3, glm.dvec3, glm.dvec3]:
    """Right, up and back."""
    back = glm.normalize(_arm(view))
    level = math.hypot(back.x, back.z)
    right = glm.dvec3(back.z, 0, -back.x) / level if level else glm.dvec3(1, 0, 0)
    return right, glm.cross(back, right), back


def _turned(arm: glm.dvec3, right: float, down: float) -> glm.dvec3:
    yaw = math.atan2(arm.x, arm.z) - right
    pitch = math.atan2(arm.y, math.hypot(arm.x, arm.z)) + down
    pitch = min(max(pitch, -_STEEPEST), _STEEPEST)
    level = math.cos(pitch)
    return glm.length(arm) * glm.dvec3(
        level * math.sin(yaw), math.sin(pitch), level * math.cos(yaw)
    )


def _with_arm(view: View, arm: glm.dvec3) -> View:
    return replace(view, position=_plain(glm.dvec3(view.target) + arm))


def _shifted(view: View, by: glm.dvec3) -> View:
    position, target = glm.dvec3(view.position) + by, glm.dvec3(view.target) + by
    return replace(view, position=_plain(position), target=_plain(target))


def orbit(view: View, right: float, down: float) -> View:
    """Turn about the target, by radians."""
    return _with_arm(view, _turned(_arm(view), right, down))


def look(view: View, right: float, down: float) -> View:
    """Turn about the eye, by radians."""
    return replace(view, target=_plain(glm.dvec3(view.position) - _turned(_arm(view), right, down)))


def pan(view: View, right: float, down: float) -> View:
    """Slide, so that the target follows a pointer that moves by these shares of the height."""
    x, y, _ = _axes(view)
    return _shifted(view, (y * down - x * right) * 2 * view.lens[1] * glm.length(_arm(view)))


def zoom(view: View, factor: float) -> View:
    distance = min(max(glm.length(_arm(view)) * factor, _NEAREST), _FARTHEST)
    return _with_arm(view, glm.normalize(_arm(view)) * distance)


def walk(view: View, steps: Vec3) -> View:
    """Go right, up and forward, in units of the distance to the target."""
    right, _, back = _axes(view)
    by = right * steps[0] + _UP * steps[1] - back * steps[2]
    return _shifted(view, by * glm.length(_arm(view)))


def frame(view: View, bounds: Bounds, aspect: float) -> View:
    return View.framing(bounds, aspect, view.fov, _plain(_arm(view)))
