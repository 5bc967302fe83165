"""The errors that users see. Their text is a line or two, complete without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class PassloomError(Exception):
    """Something that the user can put right."""


class GraphError(PassloomError):
    """An edit or a graph file was refused."""


class NodeError(PassloomError):
    """A node could not make its result."""

    def __init__(self, node: str, reason: str) -> None:
        super().__init__(node, reason)
        self.node, self.reason = node, reason

    def __str__(self) -> str:
        return f"node {quote(self.node)}: {self.reason}"


def quote(value: object) -> str:
    """A user's value, short enough to stand in a message."""
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is not one of `known`, and what may have been meant."""
    names = list(known)
    message = f"unknown {what} {quote(name)}"
    if close := get_close_matches(name[:100], names, n=1):
        return f"{message}; did you mean {quote(close[0])}?"
    return f"{message}; choose from {', '.join(names)}" if 0 < len(names) <= 10 else message
