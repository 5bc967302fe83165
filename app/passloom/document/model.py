"""The records of a document, and the questions that can be asked of them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from passloom.api.catalog import catalog
from passloom.api.description import NodeType
from passloom.ir.digest import digest
from passloom.ir.errors import GraphError, quote, unknown

MAX_NODES = 20_000


@dataclass(frozen=True)
class Node:
    type: str
    params: Mapping[str, Any] = field(default_factory=dict)
    #: For each wired input, the addresses that feed it. An unknown type's are kept as written.
    inputs: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    position: tuple[float, float] = (0.0, 0.0)
    #: A bypassed node hands on its first input that fits each output.
    bypass: bool = False
    #: Inputs that the file gave as lists. Only an unknown type needs this to be saved as it was.
    listed: frozenset[str] = field(default=frozenset(), compare=False)

    @property
    def description(self) -> NodeType | None:
        """This node's ports and parameters, or None if its type is not installed."""
        known = catalog().types.get(self.type)
        return known.adapt(known, self.params) if known and known.adapt else known

    @cached_property
    def content(self) -> bytes:
        """A digest of all that bears on the node's results."""
        return digest([self.type, self.params, self.inputs, self.bypass])

    def feeders(self, *, delayed: bool = False) -> Iterator[str]:
        """Ids of the nodes wired into this one; with `delayed`, also those read a frame late."""
        known = catalog().types.get(self.type)
        for name, addresses in self.inputs.items():
            port = known.inputs.get(name) if known else None
            if delayed or not (port and port.delayed):
                for address in addresses:
                    yield address.partition(".")[0]


@dataclass(frozen=True)
class Note:
    """Text on the canvas, on a panel that can frame some nodes."""

    text: str = ""
    position: tuple[float, float] = (0.0, 0.0)
    size: tuple[float, float] = (260.0, 120.0)


@dataclass(frozen=True)
class Document:
    nodes: Mapping[str, Node] = field(default_factory=dict)
    notes: Mapping[str, Note] = field(default_factory=dict)
    #: The address of the picture that the graph makes, or "".
    output: str = ""
    fps: float = 60
    #: How many frames the editor plays before it starts again.
    length: int = 600

    @property
    def summary(self) -> str:
        """The first line of the note called "about"."""
        return self.notes["about"].text.partition("\n")[0] if "about" in self.notes else ""

    def node(self, id: str) -> Node:
        if id not in self.nodes:
            raise GraphError(unknown("node", str(id), self.nodes))
        return self.nodes[id]

    def upstream(self, ids: Iterable[str], *, delayed: bool = False) -> list[str]:
        """The given nodes and all that feed them, each after its feeders. Refuses a cycle."""
        order: dict[str, None] = {}
        for root in ids:
            path = {} if root in order else {root: self.nodes[root].feeders(delayed=delayed)}
            while path:
                current, feeders = next(reversed(path.items()))
                feeder = next((id for id in feeders if id not in order), None)
                if feeder is None:
                    order[current] = None
                    path.popitem()
                elif feeder not in path:
                    path[feeder] = self.nodes[feeder].feeders(delayed=delayed)
                elif not delayed:
                    raise GraphError(_cycle(list(path), feeder))
        return list(order)

    def camera_for(self, address: str) -> str | None:
        """The camera node that steers the picture at `address`, else the graph's first."""
        roots = [id for a in (address, self.output) if (id := a.partition(".")[0]) in self.nodes]
        candidates = [*self.upstream(roots, delayed=True), *self.nodes]
        return next((id for id in candidates if self.nodes[id].type == "camera"), None)


def _cycle(path: list[str], start: str) -> str:
    loop = [quote(id) for id in (start, *reversed(path[path.index(start) :]))]
    shown = loop if len(loop) <= 7 else [*loop[:3], "...", *loop[-3:]]
    return f"a cycle runs through {' -> '.join(shown)}"
