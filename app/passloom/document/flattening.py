"""Replacing groups by the nodes inside them, with ids such as "group/inner".

Wires lead straight to the node that makes their value, so the compiler never meets a group, and
grouping changes neither a picture nor a plan.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from passloom.document.boundary import INPUT, OUTPUT

if TYPE_CHECKING:
    from passloom.document.model import Document, Node


class _Level(NamedTuple):
    document: "Document"
    prefix: str = ""
    holder: "Node | None" = None
    outer: "_Level | None" = None

    def inside(self, id: str) -> "_Level":
        node = self.document.nodes[id]
        assert node.group
        return _Level(node.group.body, f"{self.prefix}{id}/", node, self)


def flattened(document: "Document") -> "Document":
    output = document.output and resolved(document, document.output)
    return replace(document, nodes=dict(_nodes(_Level(document))), output=output)


def resolved(document: "Document", address: str) -> str:
    """The address in the flat document that gives the same value; "" if nothing is wired there."""
    *groups, local = address.split("/")
    level = _Level(document)
    for id in groups:
        level = level.inside(id)
    return _source(level, local)


def _nodes(level: _Level) -> Iterator[tuple[str, "Node"]]:
    for id, node in level.document.nodes.items():
        if node.group:
            yield from _nodes(level.inside(id))
        elif not (level.holder and node.type in (INPUT, OUTPUT)):
            inputs = (
                (name, tuple(filter(None, (_source(level, wire) for wire in wires))))
                for name, wires in node.inputs.items()
            )
            yield level.prefix + id, node.rewired(tuple(each for each in inputs if each[1]))


def _source(level: _Level, address: str) -> str:
    channel = ""
    while True:
        id, _, name = address.partition(".")
        node = level.document.nodes[id]
        if node.group:
            outputs = node.group.description.outputs
            if name and name not in outputs:
                channel = name
                name = next((each for each in outputs if channel in outputs[each].channels), name)
            name = name or next(iter(outputs), "")
            if name not in outputs:
                return ""
            if node.bypass:
                wires = _handed_on(node, name)
            else:
                level, wires = level.inside(id), (node.group.outputs[name],)
        elif level.holder and level.outer and node.type == INPUT:
            wires = level.holder.inputs.get(node.params["port"], ())
            level = level.outer
        elif level.holder and node.type == OUTPUT:
            wires = node.inputs.get("value", ())
        else:
            return level.prefix + (f"{id}.{channel}" if channel else address)
        if not wires:
            return ""
        address = wires[0]


def _handed_on(node: "Node", output: str) -> tuple[str, ...]:
    assert node.group
    description = node.group.description
    for name, port in description.inputs.items():
        fits = not port.delayed and description.outputs[output].accepts(port.type)
        if fits and name in node.inputs:
            return node.inputs[name]
    return ()
