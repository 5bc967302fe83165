"""Compiling the shaders that a user has written, without drawing anything."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from passloom.compiler.evaluate import Evaluator, owner
from passloom.compiler.outputs import thumbnail_bytes
from passloom.gl.context import new_context
from passloom.ir.errors import NodeError, PassloomError
from passloom.ir.passes import Draw


def users_draws(evaluator: Evaluator) -> list[Draw]:
    """The draws of the nodes that take code. A node that only hands code on has its preview's."""
    ids = set()
    for id, node in evaluator.document.nodes.items():
        parameters = node.description.parameters.values() if node.description else ()
        if any(each.kind == "code" for each in parameters):
            ids.add(id)
            with suppress(NodeError):
                thumbnail_bytes(evaluator, id, (16, 16))
    passes = evaluator.passes.values()
    return [each for each in passes if isinstance(each, Draw) and owner(each.id) in ids]


def compile_errors(draws: list[Draw]) -> list[NodeError]:
    """The first error of each node. Raises `PassloomError` if there is no OpenGL."""
    context, errors = new_context(), dict[str, NodeError]()

    def work() -> None:
        context.open()
        from passloom.gl.programs import Program

        for draw in {(d.vertex.text, d.fragment.text): d for d in reversed(draws)}.values():
            try:
                Program(draw.vertex, draw.fragment, ()).delete()
            except PassloomError as error:
                errors[owner(draw.id)] = NodeError(owner(draw.id), str(error))
        context.close()

    with ThreadPoolExecutor(1, "passloom GL") as thread:
        thread.submit(work).result()
    return list(reversed(errors.values()))
