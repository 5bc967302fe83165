"""A group as seen from outside: the nodes that stand for its ports, and its description."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from passloom.api.builder import Builder
from passloom.api.description import Input, NodeType, node
from passloom.api.parameters import Param, Parameter
from passloom.api.port import Port
from passloom.ir.errors import PassloomError

if TYPE_CHECKING:
    from passloom.document.model import Document, Group

GROUP, INPUT, OUTPUT = "group", "group_input", "group_output"
PortName = Annotated[str, Param("The name of the socket on the group.")]


@node(INPUT, category="Group")
def _input(g: Builder, *, port: PortName = "") -> Port:
    """An input of the group that holds this node."""
    raise PassloomError("works only inside a group")


@node(OUTPUT, category="Group")
def _output(g: Builder, value: Port, *, port: PortName = "") -> Port:
    """An output of the group that holds this node."""
    return value


#: They belong to the file format, so they are no part of the catalog.
TYPES = {INPUT: _input, OUTPUT: _output}


def describe(group: "Group") -> NodeType:
    body = group.body
    readers: dict[str, list[Input]] = {id: [] for id in group.inputs.values()}
    for inner in body.nodes.values():
        ports = inner.description.inputs if inner.description else {}
        for name, wires in inner.inputs.items():
            for id in readers.keys() & set(wires):
                readers[id].append(ports.get(name) or Input(name, Port))
    parameters = {name: _parameter(body, name, at) for name, at in group.parameters.items()}
    return NodeType(
        name=GROUP,
        title="Group",
        category="Group",
        help=body.summary or "Several nodes as one. Double-click its picture to go inside.",
        inputs={name: _joined(name, readers[id]) for name, id in group.inputs.items()},
        parameters={name: each for name, each in parameters.items() if each},
        outputs={name: _given(body, id) for name, id in group.outputs.items()},
        function=_never_called,
    )


def _joined(name: str, readers: list[Input]) -> Input:
    narrowest = max((each.type for each in readers), key=lambda t: len(t.__mro__), default=Port)
    delayed = bool(readers) and all(each.delayed for each in readers)
    return Input(name, narrowest, all(each.optional for each in readers), delayed=delayed)


def _given(body: "Document", output: str) -> type[Port]:
    for wire in body.nodes[output].inputs.get("value", ()):
        id, _, name = wire.partition(".")
        if description := body.nodes[id].description:
            sources = description.sources()
            return sources.get(name or next(iter(sources), ""), Port)
    return Port


def _parameter(body: "Document", name: str, address: str) -> Parameter | None:
    id, _, own = address.partition(".")
    description = body.nodes[id].description
    found = description.parameters.get(own) if description else None
    return found and replace(found, name=name, info=replace(found.info, when=()))


def _never_called(*_: Any, **__: Any) -> Any:
    raise AssertionError("groups are flattened before they are evaluated")
