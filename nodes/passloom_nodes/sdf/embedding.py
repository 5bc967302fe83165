"""Fitting a user's GLSL into a shader that may hold other users' too.

Each name that a file declares gets a suffix from that file's text, and uniforms become variables.
Every line keeps its number, so the driver's errors point into the user's file.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from xxhash import xxh3_64_hexdigest

from passloom.api import PassloomError
from passloom.api.glsl import without_comments

ENTRY = "sdf_entry"
_ENTRY = re.compile(r"(\bfloat\s+)distance(?=\s*\(\s*(?:const\s+)?(?:in\s+)?vec3\s+\w+\s*\))")
_MACRO = re.compile(r"^\s*#\s*define\s+(\w+)", re.M)
_DIRECTIVE = re.compile(r"^\s*#(?:.*\\\n)*.*", re.M)
_DECLARED = re.compile(r"(?:(?<=\w)\s+|[,\]]\s*)([A-Za-z_]\w*)(?=\s*[(=;,\[{])")
_TYPE = re.compile(r"float|double|u?int|bool|[biud]?vec\d|d?mat\d(x\d)?")
_WORD = re.compile(r"(?<![\w.])[A-Za-z_]\w*")


@dataclass(frozen=True)
class Embedded:
    #: The built-in files that the code includes.
    libraries: tuple[str, ...]
    #: The user's files, by the names that errors give them.
    files: Mapping[str, str]
    #: What each declared name has become. `ENTRY` stands for the distance function.
    names: Mapping[str, str]


def embedded(chunks: Sequence[tuple[str, int, str]]) -> Embedded:
    """From a shader's chunks: each a file's name, the number of a line, and text from there."""
    libraries = dict.fromkeys(file for file, _, _ in chunks if file.startswith("lib/"))
    files: dict[str, str] = {}
    last = None
    for file, line, text in (chunk for chunk in chunks if chunk[0] not in libraries):
        if last and file not in files:
            files[last] += f'#include "{file}"'
        before = files.get(file, "")
        files[file] = before + "\n" * (line - 1 - before.count("\n")) + without_comments(text)
        last = file

    files = {file: _ENTRY.sub(rf"\1{ENTRY}", text) for file, text in files.items()}
    names = {
        name: f"{name}U{xxh3_64_hexdigest(text.encode())[:6]}"
        for text in files.values()
        for name in _declared(text)
    }
    if ENTRY not in names:
        raise PassloomError("its code must define: float distance(vec3 p)")
    words = names | {"uniform": ""}

    def renamed(line: str) -> str:
        return line if "#include" in line else _WORD.sub(lambda m: words.get(m[0], m[0]), line)

    files = {file: "\n".join(map(renamed, text.split("\n"))) for file, text in files.items()}
    return Embedded(tuple(libraries), files, names)


def _declared(text: str) -> list[str]:
    """The macros, functions, variables and structs outside all brackets."""
    outermost, depth = [], 0
    for piece in re.split(r"([(){}])", _DIRECTIVE.sub("", text)):
        depth -= piece in (")", "}")
        if depth == 0:
            outermost.append(piece)
        depth += piece in ("(", "{")
    found = _DECLARED.findall("".join(outermost))
    return _MACRO.findall(text) + [name for name in found if not _TYPE.fullmatch(name)]
