"""Exact reads: the value of an output on a frame, however that frame is reached."""

import dataclasses
from typing import Any

import numpy as np

from passloom.api.port import Port
from passloom.compiler.evaluate import Evaluator
from passloom.compiler.outputs import contents_of, handles_in, picture_of, sound_value
from passloom.ir.resources import Resource
from passloom.runtime.engine import Engine, Order, Wanted
from passloom.runtime.execute import Outcome
from passloom.runtime.steps import filled


@dataclasses.dataclass(frozen=True)
class Reading:
    """An output's content, and its port value, which says what the content means."""

    content: Any
    port: Port
    #: What the nodes behind it have to say, by their ids.
    warnings: dict[str, tuple[str, ...]]


def collected(template: Any, outcome: Outcome) -> Any:
    """The template with its handles filled in by copies, which the caller may change."""
    contents = {handle.id: outcome.entries[handle.id].content for handle in handles_in(template)}
    return _copied(filled(template, contents))


def _copied(content: Any) -> Any:
    if isinstance(content, np.ndarray):
        return np.array(content, order="C")
    if type(content) is dict:
        return {key: _copied(item) for key, item in content.items()}
    if dataclasses.is_dataclass(content) and not isinstance(content, type):
        fields = (
            (field.name, getattr(content, field.name)) for field in dataclasses.fields(content)
        )
        arrays = {name: np.array(item) for name, item in fields if isinstance(item, np.ndarray)}
        return dataclasses.replace(content, **arrays) if arrays else content
    return content


def run_exactly(engine: Engine, order: Order, wanted: Wanted) -> Outcome:
    outcome = engine.run(order, wanted)
    for error in outcome.errors.values():
        raise error
    return outcome


def read(engine: Engine, order: Order, address: str, *, as_picture: bool = False) -> Reading:
    """With `as_picture`, the output is read as the viewport would show it."""
    last: list[Any] = []

    def wanted(evaluator: Evaluator) -> tuple[list[Resource], list[Resource]]:
        port = sound_value(evaluator, address)
        if as_picture:
            last[:] = picture_of(evaluator, address, order.size)
        else:
            last[:] = contents_of(evaluator, address), port
        return handles_in(last[0]), []

    outcome = run_exactly(engine, order, wanted)
    evaluator = engine.scopes[order.scope].evaluator
    warnings = evaluator.warnings(evaluator.upstream(address.partition(".")[0]))
    return Reading(collected(last[0], outcome), last[1], warnings)
