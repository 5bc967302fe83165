"""Parameters: their kinds, and the one check that every value passes."""

import math
import os
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from passloom.ir.errors import GraphError, quote, unknown

Kind = Literal[
    "float", "int", "bool", "choice", "text", "code", "file", "vec2", "vec3", "vec4", "color",
    "profile",
]  # fmt: skip
Vec2 = Annotated[tuple[float, float], "vec2"]
Vec3 = Annotated[tuple[float, float, float], "vec3"]
#: Linear RGB.
Color = Annotated[tuple[float, float, float], "color"]
#: An absolute path, or "" for none. Graph files hold it relative to themselves.
File = Annotated[str, "file"]
Code = Annotated[str, "code"]
#: The corners of a polygon.
Profile = Annotated[tuple[tuple[float, float], ...], "profile"]

COMPONENTS: dict[str, int] = {"vec2": 2, "vec3": 3, "vec4": 4, "color": 3}
MAX_NUMBER = 1e9
MAX_CORNERS = 256


@dataclass(frozen=True)
class Param:
    """A parameter's help and limits. `slider` is the usual range, where the limits are wider.

    `when` names a choice parameter and the choices under which this one has an effect.
    """

    help: str
    low: float = -MAX_NUMBER
    high: float = MAX_NUMBER
    unit: str = ""
    slider: tuple[float, float] | None = None
    suffixes: tuple[str, ...] = ()
    when: tuple[str, ...] = ()


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    default: Any
    info: Param
    choices: tuple[str, ...] = ()

    @property
    def numeric(self) -> bool:
        return self.kind in ("float", "int") or self.kind in COMPONENTS

    def check(self, value: Any) -> Any:
        """The value as a node receives it. Raises `GraphError` if it does not fit."""
        if hasattr(value, "tolist"):
            value = value.tolist()
        if self.kind in ("float", "int"):
            return self.number(value)
        if self.kind in COMPONENTS:
            return tuple(map(self.number, self.components(value)))
        if self.kind == "profile":
            return self._profile(value)
        if self.kind == "bool":
            if not isinstance(value, bool):
                raise self._refusal("true or false", value)
            return value
        if self.kind == "file" and isinstance(value, os.PathLike):
            value = os.fspath(value)
        if not isinstance(value, str) or "\0" in value:
            raise self._refusal("text", value)
        if self.kind == "choice" and value not in self.choices:
            raise GraphError(unknown(self.name, value, self.choices))
        return os.path.abspath(value) if self.kind == "file" and value else value  # noqa: PTH100

    def components(self, value: Any) -> tuple[Any, ...]:
        count = COMPONENTS[self.kind]
        if not isinstance(value, tuple | list) or len(value) != count:
            raise self._refusal(f"{count} numbers", value)
        return tuple(value)

    def number(self, value: Any) -> float:
        """Check one number, or one component of a vector."""
        if hasattr(value, "tolist"):
            value = value.tolist()
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise self._refusal("a number", value)
        low, high = self.limits
        if not low <= value <= high:
            raise self._refusal(f"from {low:g} to {high:g}", value)
        if self.kind != "int":
            return float(value)
        if value != math.floor(value):
            raise self._refusal("a whole number", value)
        return int(value)

    @property
    def limits(self) -> tuple[float, float]:
        return max(self.info.low, 0) if self.kind == "color" else self.info.low, self.info.high

    @property
    def allowed(self) -> str:
        """The kind, limits and unit in words."""
        low, high = self.limits
        span = f"{low:g} to {high:g}" if high < MAX_NUMBER else f"from {low:g}"
        words = [", ".join(self.choices) or self.kind]
        words += [span] if self.numeric and low > -MAX_NUMBER and self.kind != "color" else []
        return " ".join([*words, self.info.unit]).strip()

    def _profile(self, value: Any) -> tuple[tuple[float, ...], ...]:
        fits = isinstance(value, tuple | list) and 3 <= len(value) <= MAX_CORNERS
        if not fits or not all(isinstance(p, tuple | list) and len(p) == 2 for p in value):
            raise self._refusal(f"3 to {MAX_CORNERS} pairs of numbers", value)
        return tuple(tuple(map(self.number, corner)) for corner in value)

    def _refusal(self, wanted: str, value: object) -> GraphError:
        return GraphError(f"{self.name} must be {wanted}, not {quote(value)}")
