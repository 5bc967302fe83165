"""A scope: one way of drawing the document, with its own plans and kept results."""

from collections.abc import Sequence
from dataclasses import dataclass

from xxhash import xxh3_128_digest

from passloom.compiler.assets import Assets
from passloom.compiler.evaluate import Evaluator
from passloom.compiler.schedule import needed_passes, schedule
from passloom.ir.passes import Recall
from passloom.ir.plan import Plan
from passloom.ir.resources import Resource
from passloom.runtime.cache import Entry, size_of

KEPT_BYTES = 1024 * 2**20
MAX_PLANS = 64


@dataclass(frozen=True)
class Planned:
    plan: Plan
    #: Each recall that the plan reads, by its pass id, with the resource that it is to remember.
    loops: dict[str, Resource]


class Scope:
    """The viewport, its thumbnails and a picture drawn around a failing node each have one."""

    def __init__(self, name: str, assets: Assets, optimize: bool) -> None:
        self.name = name
        self.evaluator = Evaluator(assets)
        #: The latest result of each kept resource, by its id; the least recently used come first.
        self.kept: dict[str, Entry] = {}
        #: Each pass's key when it was last planned.
        self.keys: dict[str, bytes] = {}
        self._optimize = optimize
        self._plans: dict[tuple[object, ...], Planned] = {}
        self._version = 0

    def plan(self, targets: Sequence[Resource], taps: Sequence[Resource] = ()) -> Planned:
        key = (tuple(target.id for target in targets), tuple(tap.id for tap in taps))
        planned = self._plans.get(key)
        # This evaluates the nodes behind delayed inputs, which may outdate the plan.
        if planned and self._version == self.evaluator.version:
            loops = {id: self._source(id) for id in planned.loops}
            if loops == planned.loops and self._version == self.evaluator.version:
                return planned
        loops = self._loops([*targets, *taps])
        self._forget_outdated()
        passes = self.evaluator.passes
        plan = schedule(passes, [*targets, *loops.values()], taps, optimize=self._optimize)
        planned = self._plans[key] = Planned(plan, loops)
        return planned

    def _source(self, id: str) -> Resource:
        recall = self.evaluator.passes[id]
        assert isinstance(recall, Recall)
        return self.evaluator.source_of(recall)

    def _loops(self, wanted: list[Resource]) -> dict[str, Resource]:
        loops: dict[str, Resource] = {}
        while wanted:
            found = [p for p in needed_passes(self.evaluator.passes, wanted) if type(p) is Recall]
            more = {each.id: self._source(each.id) for each in found if each.id not in loops}
            loops |= more
            wanted = list(more.values())
        return loops

    def _forget_outdated(self) -> None:
        if self._version != self.evaluator.version or len(self._plans) >= MAX_PLANS:
            self._plans.clear()
            self._version = self.evaluator.version
            passes = self.evaluator.passes
            self.kept = {id: e for id, e in self.kept.items() if id.rpartition(".")[0] in passes}
            self.keys = {id: key for id, key in self.keys.items() if id in passes}

    def content_keys(self, plan: Plan, recalls: dict[str, bytes]) -> dict[str, bytes]:
        """Each pass's key: its code and values, and the keys of what it reads."""
        passes, keys = self.evaluator.passes, dict(recalls)
        for step in plan.steps:
            for id in step.passes:
                if id not in recalls:
                    each = passes[id]
                    content = bytearray(each.digest)
                    for read in each.inputs:
                        content += keys[read.producer]
                    keys[id] = xxh3_128_digest(content)
        return keys

    def trim(self, limit: int = KEPT_BYTES) -> None:
        """Drop the results that have gone unused longest, down to the budget."""
        sizes = {id: size_of(entry.content) for id, entry in self.kept.items()}
        excess = sum(sizes.values()) - limit
        for id, nbytes in sizes.items():
            if excess <= 0:
                break
            del self.kept[id]
            excess -= nbytes
