"""Making code that was written for WebGL mean the same to a desktop driver."""

import re
from functools import lru_cache

from passloom.api.glsl import without_comments
from passloom_nodes.custom.declarations import outermost
from passloom_nodes.custom.preprocessor import blanked, without_directives

_STRUCT = re.compile(r"\bstruct\s*(?:\w+\s*)?\{[^{}]*\}")
_DECLARATION = re.compile(
    r"(?:\A|(?<=[;{}])|\bfor\s*\()\s*(?:(?:low|medium|high)p\s+)?"
    r"(float|u?int|bool|[biu]?vec[234]|mat[234](?:x[234])?)\s+(\w+\s*(?:[,=][^;{}]*)?);"
)
_OUTPUT = re.compile(r"\bmainImage\s*\(\s*(out)\b")


@lru_cache(maxsize=64)
def starting_at_zero(text: str) -> str:
    """Give plain variables, and mainImage's colour, a value. Lines keep their numbers.

    WebGL starts variables at zero, and short shaders rely on it, as in `for (float i; i++ < 9.;)`.
    """
    commentless = without_comments(text)
    macros = set(re.findall(r"#\s*define\s+(\w+)", commentless))
    code = _STRUCT.sub(lambda match: blanked(match[0]), without_directives(commentless))
    insertions = [(match.start(1), "in") for match in _OUTPUT.finditer(code)]
    for match in _DECLARATION.finditer(code):
        names = match[2]
        for start, end in outermost(names + ",", ","):
            name = names[start:end].strip()
            if name.isidentifier() and name not in macros:
                insertions.append((match.start(2) + end, f" = {match[1]}(0)"))
    parts, start = [], 0
    for place, addition in sorted(insertions):
        parts += [text[start:place], addition]
        start = place
    return "".join([*parts, text[start:]])
