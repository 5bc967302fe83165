"""A plan as people read it: for `passloom plan`, `passloom bench` and the frame graph panel."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from passloom.compiler.evaluate import owner
from passloom.ir.passes import Pass
from passloom.ir.plan import Plan, Step
from passloom.ir.resources import Resource, Texture
from passloom.runtime.scope import Scope


@dataclass(frozen=True)
class Row:
    """One step. It has several passes if they are fused."""

    step: Step
    passes: tuple[Pass, ...]
    #: None if it did not run: it was cached, or nothing was timed.
    seconds: float | None

    @property
    def nodes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(owner(each.id) for each in self.passes))

    @property
    def label(self) -> str:
        return " + ".join(each.label for each in self.passes)

    @property
    def kind(self) -> str:
        return "fused" if len(self.passes) > 1 else type(self.passes[0]).__name__.lower()


@dataclass(frozen=True)
class Report:
    plan: Plan
    rows: tuple[Row, ...]
    #: Passes that nodes describe and nothing reads.
    culled: tuple[Pass, ...]

    def transient_bytes(self, *, repeating: bool = False) -> tuple[int, int]:
        """The memory of the textures that live within a frame: with aliasing, and without.

        With `repeating`, only those that a new frame or a camera move draws again. The others are
        deleted soon after an edit.
        """
        slots = [
            life.slot
            for life in self.plan.lifetimes.values()
            if life.slot is not None and (self.plan.steps[life.first].varies or not repeating)
        ]
        shared, apart = (
            sum(self.plan.slots[slot].nbytes for slot in each) for each in (set(slots), slots)
        )
        return shared, apart

    @property
    def memory(self) -> list[str]:
        """What the textures take, in words."""
        kept = [life.resource for life in self.plan.lifetimes.values() if life.slot is None]
        kept_bytes = sum(each.storage.nbytes for each in kept if isinstance(each, Texture))
        lines = [
            f"{when}: {megabytes(shared)} ({megabytes(apart)} without aliasing)"
            for when, repeating in (("after an edit", False), ("in each frame", True))
            for shared, apart in [self.transient_bytes(repeating=repeating)]
        ]
        return [*lines, f"kept: {megabytes(kept_bytes)}"]


def megabytes(count: int) -> str:
    return f"{count / 2**20:.1f} MB"


def report_on(scope: Scope, targets: Sequence[Resource], seconds: Mapping[str, float]) -> Report:
    evaluator = scope.evaluator
    evaluator.evaluate(evaluator.document.nodes)
    plan, passes = scope.plan(targets).plan, evaluator.passes
    rows = [Row(s, tuple(passes[id] for id in s.passes), seconds.get(s.id)) for s in plan.steps]
    planned = {id for step in plan.steps for id in step.passes}
    culled = [each for id, each in passes.items() if id not in planned and "#" not in id]
    return Report(plan, tuple(rows), tuple(culled))
