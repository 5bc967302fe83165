"""Edits: each returns the next document, or raises `GraphError` and changes nothing."""

import re
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

from passloom.api.catalog import catalog
from passloom.document import boundary, validation
from passloom.document.model import MAX_NODES, Document, Group, Node, Note, known_type
from passloom.document.validation import about
from passloom.ir.errors import GraphError, quote, unknown


def free_id(wish: str, taken: Container[str]) -> str:
    """`wish`, numbered if need be."""
    stem = re.sub(r"_\d+$", "", wish)
    numbered = (f"{stem}_{number}" for number in count(2))
    return wish if wish not in taken else next(id for id in numbered if id not in taken)


def _with_node(document: Document, id: str, node: Node) -> Document:
    path, _, local = id.rpartition("/")
    if path:
        return inside(document, path, lambda body: _with_node(body, local, node))
    return replace(document, nodes={**document.nodes, id: node})


def inside(document: Document, path: str, change: Callable[[Document], Document]) -> Document:
    """Edit the body of the group at `path`, or with "" the document itself."""
    if not path:
        return change(document)
    group = document.group(path)
    body = change(group.body)
    if body.output:
        raise GraphError("the graph's output cannot lie inside a group")
    nodes, before = dict(body.nodes), group.body.nodes
    for id, node in body.nodes.items():
        if node.type in boundary.TYPES and id not in before:
            taken = [n.params["port"] for k, n in nodes.items() if n.type == node.type and k != id]
            wish = node.params["port"] or node.type.removeprefix("group_")
            nodes[id] = replace(node, params={"port": free_id(wish, taken)})
    # A node that was renamed is the same but for its key.
    heirs = {node.content: id for id, node in nodes.items() if id not in before}
    parameters = {}
    for name, address in group.parameters.items():
        id, _, own = address.partition(".")
        id = id if id in nodes else heirs.get(before[id].content, "")
        if id and own in nodes[id].params:
            parameters[name] = f"{id}.{own}"
    return set_group(document, path, Group(replace(body, nodes=nodes), parameters))


def set_group(document: Document, path: str, group: Group) -> Document:
    """Give a group another inside. Its wires follow ports that were renamed or removed."""
    outer, _, id = path.rpartition("/")
    if outer:
        return inside(document, outer, lambda body: set_group(body, id, group))
    old, node = document.group(id), validation.with_group(document.node(id), group)

    def heirs(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str]:
        names = {inner: name for name, inner in after.items()}
        return {n: names.get(inner, n if n in after else "") for n, inner in before.items()}

    inputs, outputs = heirs(old.inputs, group.inputs), heirs(old.outputs, group.outputs)
    wires = {new: each for name, each in node.inputs.items() if (new := inputs.get(name))}
    document = _with_node(document, id, replace(node, inputs=wires))

    def follow(address: str) -> str:
        source, _, name = address.partition(".")
        name = name or next(iter(old.outputs), "")
        new = outputs.get(name, name)
        return address if source != id else new and short_address(document, f"{id}.{new}")

    if list(outputs.items()) != [(name, name) for name in group.outputs]:
        document = _following(document, {id}, follow)
    document.upstream([id])  # an input may have stopped being a delayed one
    return validation.check_size(document)


def add(document: Document, type: str, id: str, params: Mapping[str, Any]) -> Document:
    if validation.check_id(id) in document.nodes:
        raise GraphError(f"there is already a node {quote(id)}")
    if known_type(type) is None:
        raise GraphError(unknown("node type", type, catalog().types))
    if document.extent[0] >= MAX_NODES:
        raise GraphError(f"a graph holds at most {MAX_NODES:,} nodes")
    with about(f"node {quote(id)}"):
        return _with_node(document, id, validation.with_params(Node(type), params))


def remove(document: Document, ids: Iterable[str]) -> Document:
    gone = {id for id in ids if document.node(id)}
    nodes = {id: node for id, node in document.nodes.items() if id not in gone}
    return _rewired(replace(document, nodes=nodes), dict.fromkeys(gone))


def rename(document: Document, old: str, new: str) -> Document:
    document.node(old)
    if new != old and validation.check_id(new) in document.nodes:
        raise GraphError(f"there is already a node {quote(new)}")
    nodes = {new if id == old else id: node for id, node in document.nodes.items()}
    return _rewired(replace(document, nodes=nodes), {old: new})


def _rewired(document: Document, renamed: Mapping[str, str | None]) -> Document:
    """Follow nodes to their new ids, and drop the wires of those that have none."""

    def follow(address: str) -> str:
        id, dot, name = address.partition(".")
        new = renamed.get(id, id)
        return new + dot + name if new else ""

    return _following(document, set(renamed), follow)


def _following(document: Document, ids: set[str], follow: Callable[[str], str]) -> Document:
    def rewire(node: Node) -> Node:
        if ids.isdisjoint(node.feeders(delayed=True)):
            return node
        wires = {name: tuple(filter(None, map(follow, old))) for name, old in node.inputs.items()}
        return replace(node, inputs={name: new for name, new in wires.items() if new})

    nodes = {id: rewire(node) for id, node in document.nodes.items()}
    return replace(document, nodes=nodes, output=follow(document.output))


def set_parameter(document: Document, address: str, value: Any) -> Document:
    id, _, name = address.partition(".")
    node = document.find(id)
    with about(f"node {quote(id)}"):
        return _with_node(document, id, validation.with_params(node, {name: value}))


def set_bypass(document: Document, id: str, bypass: bool) -> Document:
    return _with_node(document, id, replace(document.find(id), bypass=bypass))


def move(document: Document, positions: Mapping[str, tuple[float, float]]) -> Document:
    moved = {
        id: replace(document.node(id), position=validation.check_pair("position", position))
        for id, position in positions.items()
    }
    return replace(document, nodes={**document.nodes, **moved})


def short_address(document: Document, address: str) -> str:
    """The one spelling of an output's address: a first output is named by its node alone."""
    id, _, name = address.partition(".")
    description = document.find(id).description
    return id if description and name == next(iter(description.outputs), None) else address


def _input_address(document: Document, target: str) -> tuple[str, str]:
    id, _, name = target.partition(".")
    description = document.node(id).description
    return id, name or next(iter(description.inputs if description else ()), "")


def connect(document: Document, source: str, target: str) -> Document:
    """Wire an output to an input. It replaces the input's wire, or joins its many."""
    id, name = _input_address(document, target)
    node = document.node(id)
    with about(f"node {quote(id)}"):
        port = validation.input_of(node, name)
        validation.check_wire(document, source, port)
    source = short_address(document, source)
    others = node.inputs.get(name, ()) if port and port.many else ()
    if source in others:
        return document
    wired = _with_node(document, id, replace(node, inputs={**node.inputs, name: (*others, source)}))
    # Only a node that feeds another can lie on a cycle, and new nodes rarely do.
    if _feeds_any(wired, id):
        wired.upstream([id])
    return wired


def _feeds_any(document: Document, id: str) -> bool:
    wires = (each for node in document.nodes.values() for each in node.inputs.values())
    return any(address.startswith(id) for each in wires for address in each)


def disconnect(document: Document, target: str, source: str | None = None) -> Document:
    """Take one wire, or all, from an input."""
    id, name = _input_address(document, target)
    node = document.node(id)
    if name not in node.inputs:
        with about(f"node {quote(id)}"):
            validation.input_of(node, name)
        return document
    unwanted = short_address(document, source) if source else None
    left = tuple(address for address in node.inputs[name] if unwanted not in (None, address))
    inputs = {key: wires for key, wires in {**node.inputs, name: left}.items() if wires}
    return _with_node(document, id, replace(node, inputs=inputs))


def set_output(document: Document, address: str) -> Document:
    if address:
        validation.check_wire(document, address, None)
    return replace(document, output=address and short_address(document, address))


def set_timing(document: Document, fps: float, length: int) -> Document:
    validation.check_timing(fps, length)
    return replace(document, fps=fps, length=int(length))


def set_note(document: Document, id: str, note: Note | None) -> Document:
    """Add, change or (with None) remove a note."""
    notes = {**document.notes, id: note}
    return replace(document, notes={key: each for key, each in notes.items() if each is not None})
