"""Reading a shader's `uniform`, `in` and `out` declarations, with the annotations behind them.

    uniform float radius = 3.0;        // @range(0, 16) How far it reaches.
    uniform vec3 tint = vec3(1, 0, 0); // @color
    uniform sampler2D depth;           // @nearest

Code is read while it is being typed, so nothing here raises: the driver reports what is not GLSL.
"""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from passloom.api import Param, Parameter
from passloom.api.glsl import without_comments
from passloom.api.parameters import MAX_NUMBER
from passloom_nodes.custom.preprocessor import active_code

MARKS = (
    "range", "default", "color", "optional", "mask", "nearest", "mipmap", "repeat", "mirror",
    "repeat_x", "from", "format", "depth", "normals", "thickness",
)  # fmt: skip

_STATEMENT = re.compile(
    r"(?:layout\s*\([^)]*\)\s*)?(?:(?:flat|smooth|noperspective|centroid|invariant)\s+)*"
    r"(uniform|in|out)\s+(?:(?:low|medium|high)p\s+)?(\w+)\b(\s*\[[^\]]*\])?(.*)",
    re.S,
)
_DECLARATOR = re.compile(r"([A-Za-z_]\w*)\s*(\[[^\]]*\])?\s*(?:=(.*))?", re.S | re.A)
_MARK = re.compile(r"(?<!\w)@(\w+)(?:\(((?:[^()]|\([^()]*\))*)\))?")
_NUMERIC = re.compile(r"float|int|uint|bool|[iu]?vec[234]")


@dataclass(frozen=True)
class Declaration:
    #: "uniform", "in" or "out".
    storage: str
    #: An array's type ends in "[]".
    type: str
    name: str
    #: The text after the "=", or "".
    initial: str
    #: Each `@name(arguments)` of the comment that ends its line.
    marks: Mapping[str, str] = field(hash=False)
    #: The rest of that comment.
    help: str

    @property
    def numeric(self) -> bool:
        return _NUMERIC.fullmatch(self.type) is not None

    def control(self, name: str = "") -> Parameter:
        """The parameter for a numeric uniform. `@range` sets its slider, and is no limit."""
        count, span = self._count, self._range()
        values = self._default() or (0.0,) * count
        kind: Any = f"vec{count}" if count > 1 else self.type.removeprefix("u")
        kind = "color" if "color" in self.marks and count == 3 else kind
        low = 0 if self.type[0] == "u" or kind == "color" else -MAX_NUMBER
        values = tuple(max(value, low) for value in values)
        scalar = {"float": float, "int": int, "bool": bool}.get(kind)
        default = scalar(values[0]) if scalar else values
        return Parameter(name or self.name, kind, default, Param(self.help, low, slider=span))

    def problems(self) -> Iterator[str]:
        """What is written there and has no effect."""
        for mark in self.marks:
            if mark not in MARKS:
                yield f"{self.name}: @{mark} is not one of @{' @'.join(MARKS)}"
        if "range" in self.marks and not self._range():
            yield f"{self.name}: write a range as @range(least, greatest)"
        written = self.marks.get("default") or self.initial
        if self.storage == "uniform" and self.numeric and written and not self._default():
            yield f"{self.name}: its default must be plain numbers, so it starts at 0"

    @property
    def _count(self) -> int:
        return int(self.type[-1]) if "vec" in self.type else 1

    def _range(self) -> tuple[float, float] | None:
        ends = _numbers(self.marks.get("range", ""))
        return (ends[0], ends[1]) if len(ends) == 2 and ends[0] < ends[1] else None

    def _default(self) -> tuple[float, ...]:
        values = _numbers(self.marks.get("default") or self.initial)
        return values * (self._count // len(values)) if len(values) in (1, self._count) else ()


def _numbers(text: str) -> tuple[float, ...]:
    """The numbers of "1, 2" or "vec2(1.0f, 2)"; none if anything else stands there."""
    call = re.fullmatch(rf"(?:{_NUMERIC.pattern})\s*\((.*)\)", text.strip(), re.S)
    words = (word.strip() for word in (call[1] if call else text).split(","))
    try:
        values = [float({"true": "1", "false": "0"}.get(w, w.rstrip("fFuU"))) for w in words]
    except ValueError:
        return ()
    return tuple(values) if all(math.fabs(value) <= MAX_NUMBER for value in values) else ()


def outermost(code: str, separator: str) -> Iterator[tuple[int, int]]:
    """The spans that `separator` ends outside all brackets. A closing brace starts a new one."""
    depth = start = 0
    for match in re.finditer(rf"[(){{}}{separator}]", code):
        depth = max(depth + (match[0] in "({") - (match[0] in ")}"), 0)
        if depth == 0 and match[0] == separator:
            yield start, match.start()
        if depth == 0 and match[0] in (separator, "}"):
            start = match.end()


@lru_cache(maxsize=256)
def declarations(text: str) -> tuple[Declaration, ...]:
    """The declarations at the top level of GLSL text, in order, and each name once."""
    code, found = active_code(without_comments(text)), {}
    for start, end in outermost(code, ";"):
        statement = _STATEMENT.fullmatch(code[start:end].strip())
        if not statement:
            continue
        rest = text[end + 1 : end + 1000].partition("\n")[0]
        trailing = not code[end + 1 : end + 1 + len(rest)].strip()
        comment = re.sub(r"//+|/\*+|\*+/", " ", rest) if trailing else ""
        marks = {name.replace("colour", "color"): each for name, each in _MARK.findall(comment)}
        help = " ".join(_MARK.sub("", comment).split())
        storage, type, array, names = statement.groups()
        for first, last in outermost(names + ",", ","):
            if one := _DECLARATOR.fullmatch(names[first:last].strip()):
                full = type + "[]" * bool(array or one[2])
                initial = (one[3] or "").strip()
                found[one[1]] = Declaration(storage, full, one[1], initial, marks, help)
    return tuple(found.values())
