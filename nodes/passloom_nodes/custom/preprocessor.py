"""Enough of the GLSL preprocessor to tell which lines of a shader count."""

import re

_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:\\\n|[^\n])*)", re.M)
_DEFINED = re.compile(r"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_TOKEN = re.compile(r"\w+|&&|\|\||[=!<>]=|\S")
_AS_PYTHON = {"&&": "and", "||": "or", "!": "not", "/": "//"}
_MAX_TOKENS = 200


def active_code(code: str) -> str:
    """Code without comments, with spaces for its directives and the branches not taken."""
    macros: dict[str, str] = {}
    # For each open #if: whether its current branch counts, and whether one has or none may.
    branches: list[tuple[bool, bool]] = [(True, True)]
    parts, start = [], 0
    for match in _DIRECTIVE.finditer(code):
        active, before = branches[-1][0], code[start : match.start()]
        parts += [before if active else blanked(before), blanked(match[0])]
        start, word, rest = match.end(), match[1], match[2].replace("\\\n", " ").strip()
        if word in ("if", "ifdef", "ifndef"):
            test = {"if": rest, "ifdef": f"defined {rest}", "ifndef": f"!defined {rest}"}[word]
            holds = active and _holds(test, macros)
            branches.append((holds, holds or not active))
        elif word in ("elif", "else") and branches[1:]:
            settled = branches[-1][1]
            holds = not settled and (word == "else" or _holds(rest, macros))
            branches[-1] = (holds, holds or settled)
        elif word == "endif" and branches[1:]:
            branches.pop()
        elif word == "define" and active and (name := re.match(r"\w+", rest)):
            macros[name[0]] = rest[name.end() :].strip()
        elif word == "undef" and active:
            macros.pop(rest, None)
    return "".join([*parts, code[start:] if branches[-1][0] else blanked(code[start:])])


def without_directives(code: str) -> str:
    return _DIRECTIVE.sub(lambda match: blanked(match[0]), code)


def blanked(text: str) -> str:
    """Spaces for all but the line breaks."""
    return re.sub(r"[^\n]", " ", text)


def _holds(test: str, macros: dict[str, str]) -> bool:
    """A test that cannot be worked out counts as true, and the driver has the last word."""
    from simpleeval import simple_eval

    test = _DEFINED.sub(lambda match: str(int((match[1] or match[2]) in macros)), test)
    waiting, words = _TOKEN.findall(test)[::-1], []
    for _ in range(_MAX_TOKENS):
        if not waiting:
            break
        token = waiting.pop()
        if token in macros:
            waiting += _TOKEN.findall(macros[token][:_MAX_TOKENS])[::-1]
        else:
            words.append("0" if token.isidentifier() else _AS_PYTHON.get(token, token))
    try:
        return bool(waiting or simple_eval(" ".join(words)))
    except Exception:  # the evaluator raises nearly every type on a half-typed line
        return True
