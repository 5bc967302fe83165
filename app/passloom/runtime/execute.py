"""Running a plan for one frame: skip what is known, make the rest, keep what will be wanted."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from typing import Any
from weakref import WeakValueDictionary

from passloom.compiler.evaluate import owner
from passloom.compiler.results import reason_for
from passloom.ir.errors import NodeError
from passloom.ir.passes import Recall, Task
from passloom.ir.plan import Plan, Step
from passloom.ir.resources import Resource, Texture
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
        self.outcome = Outcome()
        self.todo = self._missing_steps()

    def key_of(self, resource: Resource) -> bytes:
        return self._keys[resource.producer] + resource.name.encode()

    def _missing_steps(self) -> list[Step]:
        """Walk back from the targets as far as results that are already there."""
        wanted = {target.id for target in self._plan.targets}
        todo = []
        for step in reversed(self._plan.steps):
            needed = [write for write in step.writes if write.id in wanted]
            found = {write.id: entry for write in needed if (entry := self._find(write))}
            if len(found) == len(needed):
                self.outcome.entries |= found
                continue
            todo.append(step)
            if not self._steps.under_way(step.id, self._keys[step.id]):
                wanted.update([read.id for read in step.reads])
        return todo[::-1]

    def _find(self, resource: Resource) -> Entry | None:
        if self._known is None:
            return None
        key, made_by = self.key_of(resource), self._passes[resource.producer]
        entry = self._known.get(key)
        if entry is None and isinstance(made_by, Task) and made_by.stored and self._steps.disk:
            arrays = self._steps.disk.get(self._keys[resource.producer])
            entry = None if arrays is None else Entry(key, arrays)
        return entry

    def run(
        self, earlier: Mapping[str, Entry | None], *, patient: bool = True, timed: bool = False
    ) -> Outcome:
        """`earlier` has each recall's state. Without patience, background work may be left over."""
        entries, todo = self.outcome.entries, {step.id for step in self.todo}
        keep = self._release_outdated() | self._plan.kept
        self._keep(entries, keep)
        contents = {id: entry.content for id, entry in entries.items()}
        deadline = None if patient else time.perf_counter() + BACKGROUND_SECONDS
        for step in self._plan.steps:
            if step.id in todo and self._can_run(step, contents):
                work = partial(self._make, step, contents, earlier, deadline, keep)
                self._attempt(step, work, timed)
            for id in step.frees:
                contents.pop(id, None)
                entries.pop(id, None)
        return self.outcome

    def _can_run(self, step: Step, contents: Mapping[str, Any]) -> bool:
        ready = all(read.id in contents for read in step.reads)
        return ready or self._steps.under_way(step.id, self._keys[step.id])

    def _attempt(self, step: Step, work: partial[None], timed: bool) -> None:
        made_by = self._passes[step.id]
        try:
            seconds = (
                self._steps.device.timed(work, on_gpu=bool(step.fragment)) if timed else work()
            )
            self.outcome.ran[step.id] = seconds or 0.0
        except Unfinished as unfinished:
            progress = Progress(made_by.node, made_by.label, self._share(step, unfinished))
            self.outcome.pending.setdefault(made_by.node, progress)
        except Interrupted:
            raise
        except Exception as error:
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

    def _make(
        self,
        step: Step,
        contents: dict[str, Any],
        earlier: Mapping[str, Entry | None],
        deadline: float | None,
        keep: frozenset[str],
    ) -> None:
        made_by, patience = self._passes[step.id], None
        if made_by.background and deadline is not None:
            patience = max(deadline - time.perf_counter(), 0)
            if step.fragment and not patience and self._drew_background():
                raise Unfinished(None)
        # Two nodes may describe the same work, such as one shadow map, in one frame.
        twins = [self._known.get(self.key_of(w)) for w in step.writes] if self._known else [None]
        if all(twins):
            made = [twin.content for twin in twins if twin]
        elif isinstance(made_by, Recall):
            made = [self._recalled(step.writes[0], earlier[step.id])]
        else:
            made = self._steps.run(step, self._passes, contents, self._keys[step.id], patience)
        if made_by.background and step.fragment:
            self._steps.device.finish()  # or the deadline would not see what was only queued
        fresh = {
            w.id: twin or Entry(self.key_of(w), each)
            for w, each, twin in zip_longest(step.writes, made, twins if all(twins) else ())
        }
        contents.update({id: entry.content for id, entry in fresh.items()})
        self.outcome.entries |= fresh
        self._keep(fresh, keep)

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
                worth.update([read.id for read in step.reads if read.producer not in changed])
                for output in self._passes[step.id].outputs:
                    kept.pop(output.id, None)
        before.update(keys)
        return frozenset(worth)

    def _keep(self, entries: Mapping[str, Entry], keep: frozenset[str]) -> None:
        kept = self._scope.kept
        if self._known is not None:
            for id, entry in entries.items():
                if kept.pop(id, None) or id in keep:
                    kept[id] = self._known[entry.key] = entry
