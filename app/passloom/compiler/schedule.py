"""From passes and targets to a plan: cull, order, fuse, then find lifetimes and slots."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

from passloom.compiler.fuse import fuse, outside_images
from passloom.compiler.sources import writing_only
from passloom.ir.passes import Draw, Map, Pass, Recall, Upload
from passloom.ir.plan import Lifetime, Plan, Step
from passloom.ir.resources import Resource, Storage, Texture

#: OpenGL 4.1 promises 16 samplers and 1,024 uniform components to a fragment shader.
MAX_FUSED_IMAGES = 16
MAX_FUSED_STAGES = 24


def schedule(
    passes: Mapping[str, Pass],
    targets: Sequence[Resource],
    taps: Sequence[Resource] = (),
    *,
    optimize: bool = True,
) -> Plan:
    """Plan the targets. `taps` are made too, each as soon as what it reads is there."""
    wanted = (*targets, *taps)
    order = _order(passes, targets, taps)
    drivers = _drivers(order)
    kept = _kept(order, drivers) if optimize else frozenset()
    runs = _fused(order, kept | {r.id for r in wanted}) if optimize else [[each] for each in order]
    steps = _steps(runs, wanted, drivers)
    spans = _spans(steps, kept | {r.id for r in wanted}, optimize)
    lifetimes, slots = _slots(steps, spans, passes, kept)
    frees = defaultdict(list)
    for id, (_, last) in spans.items():
        frees[last].append(id)
    steps = [replace(step, frees=tuple(frees[index])) for index, step in enumerate(steps)]
    return Plan(wanted, tuple(steps), kept, lifetimes, slots)


def needed_passes(
    passes: Mapping[str, Pass],
    targets: Sequence[Resource],
    weights: Mapping[str, int] | None = None,
) -> list[Pass]:
    """The passes behind the targets, each after those that it reads, the weightiest first."""
    order: dict[str, Pass] = {}
    stack = [(target.producer, False) for target in reversed(targets)]
    while stack:
        id, ready = stack.pop()
        if ready:
            order.setdefault(id, passes[id])
        elif id not in order:
            producers = [read.producer for read in reversed(passes[id].inputs)]
            if weights:
                producers.sort(key=weights.__getitem__)
            stack.append((id, True))
            stack.extend((producer, False) for producer in producers)
    return list(order.values())


def _order(
    passes: Mapping[str, Pass], targets: Sequence[Resource], taps: Sequence[Resource]
) -> list[Pass]:
    """The longest chain of inputs goes first, so that the others' results do not wait for it."""
    depths: dict[str, int] = {}
    for each in needed_passes(passes, [*targets, *taps]):
        depths[each.id] = 1 + max((depths[read.producer] for read in each.inputs), default=0)
    rank = {each.id: index for index, each in enumerate(needed_passes(passes, targets, depths))}
    order = needed_passes(passes, [*targets, *taps], depths)
    for each in order[len(rank) :]:
        rank[each.id] = max((rank[read.producer] for read in each.inputs), default=0)
    return sorted(order, key=lambda each: rank[each.id])


def _drivers(order: list[Pass]) -> dict[str, frozenset[str]]:
    """The often-changing things that each pass follows, itself or through what it reads."""
    drivers: dict[str, frozenset[str]] = {}
    for each in order:
        drivers[each.id] = each.varies.union(*(drivers[read.producer] for read in each.inputs))
    return drivers


def _kept(order: list[Pass], drivers: Mapping[str, frozenset[str]]) -> frozenset[str]:
    """Results that are small or dear to make, or read by something that changes more often."""
    kept: set[str] = set()
    for each in order:
        kept.update(read.id for read in each.inputs if drivers[read.producer] != drivers[each.id])
        if each.background or not isinstance(each, Draw | Map | Recall):
            kept.update(output.id for output in each.outputs)
    return frozenset(kept)


def _fused(order: list[Pass], visible: frozenset[str]) -> list[list[Pass]]:
    """Group each per-pixel pass with the per-pixel passes that only it reads."""
    readers = defaultdict(set)
    for each in order:
        for read in each.inputs:
            readers[read.id].add(each.id)
    runs: dict[str, list[Pass]] = {}
    for each in order:
        run = [each]
        for image in each.images if isinstance(each, Map) else ():
            before = runs.get(image.producer)
            if not before or not isinstance(before[-1], Map) or image.id in visible:
                continue
            result = cast(Texture, each.outputs[0])
            # Bytes would have been clamped and rounded on the way.
            alike = image.size == result.size and image.format.endswith("f")
            if alike and readers[image.id] == {each.id} and _fits([*before, *run]):
                run = runs.pop(image.producer) + run
        runs[each.id] = run
    return list(runs.values())


def _fits(run: list[Pass]) -> bool:
    stages = cast(list[Map], run)
    return len(run) <= MAX_FUSED_STAGES and len(outside_images(stages)) <= MAX_FUSED_IMAGES


def _steps(
    runs: list[list[Pass]], wanted: Sequence[Resource], drivers: Mapping[str, frozenset[str]]
) -> list[Step]:
    read_ids = {r.id for r in wanted} | {r.id for run in runs for each in run for r in each.inputs}
    steps = []
    for run in runs:
        ids, last = tuple(each.id for each in run), run[-1]
        reads = {r.id: r for each in run for r in each.inputs if r.producer not in ids}
        writes = tuple(r for r in last.outputs if r.id in read_ids or _is_depth(r))
        fragment = None
        if isinstance(last, Map):
            fragment = fuse(cast(list[Map], run))
        elif isinstance(last, Draw):
            fragment = writing_only(last.fragment, tuple(r.name for r in writes))
        steps.append(Step(ids, tuple(reads.values()), writes, fragment, drivers[last.id], frees=()))
    return steps


def _is_depth(resource: Resource) -> bool:
    return isinstance(resource, Texture) and resource.format == "depth"


def _spans(steps: list[Step], lasting: frozenset[str], alias: bool) -> dict[str, tuple[int, int]]:
    """First and last step of each resource. One that outlives the frame ends past the last step."""
    spans = {}
    for index, step in enumerate(steps):
        spans.update({write.id: (index, index) for write in step.writes})
        spans.update({read.id: (spans[read.id][0], index) for read in step.reads})
    return {
        id: (first, last if alias and id not in lasting else len(steps))
        for id, (first, last) in spans.items()
    }


def _slots(
    steps: list[Step],
    spans: Mapping[str, tuple[int, int]],
    passes: Mapping[str, Pass],
    kept: frozenset[str],
) -> tuple[dict[str, Lifetime], tuple[Storage, ...]]:
    """Give each transient texture the memory of one that is no longer read, if one fits."""
    slots: list[Storage] = []
    free: dict[Storage, list[int]] = defaultdict(list)
    ending: dict[int, list[int]] = defaultdict(list)
    lifetimes = {}
    for index, step in enumerate(steps):
        for write in step.writes:
            slot = None
            drawn = not isinstance(passes[step.id], Upload | Recall)
            if isinstance(write, Texture) and drawn and write.id not in kept:
                if not free[write.storage]:
                    free[write.storage].append(len(slots))
                    slots.append(write.storage)
                slot = free[write.storage].pop()
                ending[spans[write.id][1]].append(slot)
            lifetimes[write.id] = Lifetime(write, *spans[write.id], slot)
        for slot in ending.pop(index, ()):
            free[slots[slot]].append(slot)
    return lifetimes, tuple(slots)
