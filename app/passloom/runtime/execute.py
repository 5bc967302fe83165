"""Running a plan for one frame: skip what is known, make the rest, keep what will be wanted."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from passloom.compiler.evaluate import owner
from passloom.compiler.results import reason_for
from passloom.ir.errors import NodeError
from passloom.ir.passes import Recall
from passloom.ir.plan import Plan, Step
from passloom.ir.resources import Resource, Texture, Value
from passloom.runtime.cache import Entry
from passloom.runtime.scope import Scope
from passloom.runtime.showing import Interrupted, Progress
from passloom.runtime.steps import Steps, Unfinished

#: How long one viewport request spends on background work.
BACKGROUND_SECONDS = 0.15


@dataclass
class Outcome:
    """What a run made. A resource is missing from `entries` if something behind it failed."""

    entries: dict[str, Entry] = field(default_factory=dict)
    errors: dict[str, NodeError] = field(default_factory=dict)
    pending: dict[str, Progress] = field(default_factory=dict)
    live: bool = False
    #: The steps that ran, by id, with their seconds if those were asked for.
    ran: dict[str, float] = field(default_factory=dict)


class Execution:
    """One run of a plan. `known` finds every result that anything still holds, by key."""

    def __init__(
        self,
        scope: Scope,
        plan: Plan,
        keys: dict[str, bytes],
        steps: Steps,
        known: WeakValueDictionary[bytes, Entry] | None,
    ) -> None:
        self._scope, self._plan, self._keys, self._steps = scope, plan, keys, steps
        self._known = known
        self._passes = scope.evaluator.passes
        self._contents: dict[str, Any] = {}
        self._earlier: Mapping[str, Entry | None] = {}
        self._deadline: float | None = None
        #: Ids of the results to keep.
        self._worth: frozenset[str] = frozenset()
        self.outcome = Outcome()
        self.todo = self._missing_steps()

    def key_of(self, resource: Resource) -> bytes:
        return self._keys[resource.producer] + resource.tag

    def _missing_steps(self) -> list[Step]:
        """Walk back from the targets as far as results that are already there."""
        wanted = {target.id for target in self._plan.targets}
        todo, entries = [], self.outcome.entries
        for step in reversed(self._plan.steps):
            for write in step.writes:
                if write.id in wanted:
                    if (entry := self._find(write)) is None:
                        todo.append(step)
                        if not self._under_way(step):
                            wanted |= step.read_ids
                        break
                    entries[write.id] = entry
        return todo[::-1]

    def _find(self, resource: Resource) -> Entry | None:
        if self._known is None:
            return None
        key = self.key_of(resource)
        entry = self._known.get(key)
        if entry is None and type(resource) is Value and self._steps.disk:
            stored = getattr(self._passes[resource.producer], "stored", False)
            arrays = self._steps.disk.get(self._keys[resource.producer]) if stored else None
            entry = None if arrays is None else Entry(key, arrays)
        return entry

    def _under_way(self, step: Step) -> bool:
        return step.id in self._steps.jobs and self._steps.under_way(step.id, self._keys[step.id])

    def run(
        self, earlier: Mapping[str, Entry | None], *, patient: bool = True, timed: bool = False
    ) -> Outcome:
        """`earlier` has each recall's state. Without patience, background work may be left over."""
        outcome, todo = self.outcome, {step.id for step in self.todo}
        self._earlier = earlier
        self._deadline = None if patient else time.perf_counter() + BACKGROUND_SECONDS
        self._worth = self._release_outdated() | self._plan.kept
        for id, entry in outcome.entries.items():
            self._contents[id] = entry.content
            if id in self._worth or id in self._scope.kept:
                self._keep(id, entry)
        contents = self._contents
        for step in self._plan.steps:
            if step.id in todo and (step.read_ids <= contents.keys() or self._under_way(step)):
                try:
                    if timed:
                        outcome.ran[step.id] = self._timed(step)
                    else:
                        self._make(step)
                        outcome.ran[step.id] = 0.0
                except Interrupted:
                    raise
                except Exception as error:
                    self._note(step, error)
            for id in step.frees:
                contents.pop(id, None)
        return outcome

    def _timed(self, step: Step) -> float:
        return self._steps.device.timed(partial(self._make, step), on_gpu=bool(step.fragment))

    def _note(self, step: Step, error: Exception) -> None:
        made_by = self._passes[step.id]
        if isinstance(error, Unfinished):
            progress = Progress(made_by.node, made_by.label, self._share(step, error))
            self.outcome.pending.setdefault(made_by.node, progress)
        else:
            node = self._culprit(step, str(error))
            self.outcome.errors.setdefault(node, NodeError(node, reason_for(error)))

    def _share(self, step: Step, unfinished: Unfinished) -> float:
        """How far a node's background steps have come."""
        node = self._passes[step.id].node
        all_passes = (self._passes[each.id] for each in self._plan.steps)
        own = [each.id for each in all_passes if each.background and each.node == node]
        return (own.index(step.id) + (unfinished.fraction or 0)) / len(own)

    def _culprit(self, step: Step, message: str) -> str:
        """Of fused passes, the one whose file a compile error names."""
        files = {id: getattr(self._passes[id], "fragment", None) for id in step.passes}
        named = (id for id, source in files.items() if source and source.file in message)
        return owner(next(named, step.passes[0]))

    def _make(self, step: Step) -> None:
        made_by, key = self._passes[step.id], self._keys[step.id]
        lasting = [write for write in step.writes if write.id in self._worth]
        # Two nodes may describe the same work, such as one shadow map, in one frame.
        shared = self._known if lasting or not step.varies else None
        if shared and all(self.key_of(write) in shared for write in step.writes):
            made = [shared[self.key_of(write)].content for write in step.writes]
        elif made_by.background:
            made = self._in_background(step)
        elif type(made_by) is Recall:
            made = [self._recalled(step.writes[0], self._earlier[step.id])]
        else:
            made = self._steps.run(step, self._passes, self._contents, key)
        for index, write in enumerate(step.writes):
            self._contents[write.id] = made[index]
        for write in lasting:
            twin = self._known.get(self.key_of(write)) if self._known else None
            self._keep(write.id, twin or Entry(self.key_of(write), self._contents[write.id]))

    def _in_background(self, step: Step) -> list[Any]:
        patience = self._deadline and max(self._deadline - time.perf_counter(), 0)
        if step.fragment and patience == 0 and self._drew_background():
            raise Unfinished(None)
        made = self._steps.run(step, self._passes, self._contents, self._keys[step.id], patience)
        if step.fragment:
            self._steps.device.finish()  # or the deadline would not see what was only queued
        return made

    def _drew_background(self) -> bool:
        return any(self._passes[id].background for id in self.outcome.ran)

    def _recalled(self, resource: Resource, entry: Entry | None) -> Any:
        content = entry.content if entry else None
        if isinstance(resource, Texture):
            return self._steps.device.converted(content, resource.storage)
        return content

    def _release_outdated(self) -> frozenset[str]:
        """Drop kept results whose key has changed, and say which others are now worth keeping.

        Those are the targets, and the unchanged results that a changed pass reads: while the user
        drags a slider, these are the inputs of that node.
        """
        before, kept, keys = self._scope.keys, self._scope.kept, self._keys
        changed = {id for id, key in keys.items() if before.get(id, key) != key}
        worth = {target.id for target in self._plan.targets}
        for step in self._plan.steps:
            if step.id in changed:
                for read in step.reads:
                    if read.producer not in changed:
                        worth.add(read.id)
                for output in self._passes[step.id].outputs:
                    kept.pop(output.id, None)
        before.update(keys)
        return frozenset(worth)

    def _keep(self, id: str, entry: Entry) -> None:
        self.outcome.entries[id] = entry
        if self._known is not None:
            self._scope.kept.pop(id, None)  # so that it moves to the end, as the latest used
            self._scope.kept[id] = self._known[entry.key] = entry
