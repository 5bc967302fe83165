"""Answering a viewport's request: the picture, thumbnails, and what is failing or waiting."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from passloom.api.port import Bounds, Port
from passloom.compiler import outputs
from passloom.compiler.assets import Asset
from passloom.compiler.evaluate import Evaluator
from passloom.ir.errors import NodeError
from passloom.ir.resources import Resource, Size
from passloom.runtime import reading
from passloom.runtime.engine import Engine, Order
from passloom.runtime.execute import Outcome
from passloom.runtime.report import Report, report_on
from passloom.runtime.showing import Progress, Request, Shown, Thumbnail

#: How often to draw again around nodes that turn out to fail only when their passes run.
MAX_DETOURS = 4


def _top_row_first(texels: np.ndarray) -> np.ndarray:
    """A copy that is also opaque, which an image's own bytes need not be."""
    alpha = np.array([0, 0, 0, 255], np.uint8).view(np.uint32)
    return (texels.view(np.uint32)[::-1] | alpha).view(np.uint8)


class Viewing:
    """One request being answered.

    A node that feeds the picture gets its thumbnail from a tap on its true buffer. The others are
    drawn at thumbnail size.
    """

    def __init__(self, engine: Engine, request: Request) -> None:
        self._engine, self._request = engine, request
        self._errors: dict[str, str] = {}
        self._blocked: dict[str, str] = {}
        self._warnings: dict[str, tuple[str, ...]] = {}
        self._pending: dict[str, Progress] = {}
        self._unavailable: dict[str, NodeError] = {}
        self._thumbnails: dict[str, Thumbnail] = {}
        self._picture: np.ndarray | None = None
        self._values: Any = None
        self._also: dict[str, Any] = {}
        self._ports: dict[str, Port] = {}
        self._bounds: Bounds | None = None
        self._report: Report | None = None
        self._live = False
        #: The files behind what was drawn.
        self.files: list[Asset] = []

    def answer(self) -> Shown:
        request, start = self._request, time.perf_counter()
        nodes = request.document.nodes
        viewed = request.address if _node(request.address) in nodes else ""
        root = _node(viewed or request.document.output)
        feeding = set(request.document.upstream([root], delayed=True) if root in nodes else ())
        wanted = [address for address in request.thumbnails if _node(address) in nodes]
        taps = [address for address in wanted if _node(address) in feeding]
        others = [address for address in wanted if _node(address) not in feeding]
        self._draw("main", request.size, viewed, taps)
        if others:
            self._draw("thumbnails", request.thumbnail_size, "", others)
        waiting = self._pending.keys()
        return Shown(
            request,
            self._picture,
            self._thumbnails,
            {id: reason for id, reason in self._errors.items() if id not in waiting},
            self._blocked,
            tuple(self._pending.values()),
            self._live,
            self._bounds,
            self._values,
            time.perf_counter() - start,
            self._report,
            self._warnings,
            self._ports,
            self._also,
        )

    def _draw(self, scope: str, size: Size, viewed: str, addresses: list[str]) -> None:
        request = self._request
        order = Order(
            scope,
            request.document,
            size,
            request.frame,
            "carry" if request.carry else "viewport",
            dict(self._unavailable) if scope == "thumbnails" else {},
            request.halted,
            request.profile if viewed else "no",
        )
        for _ in range(MAX_DETOURS):
            outcome = self._attempt(order, viewed, addresses)
            waiting = {id: NodeError(id, "is working") for id in outcome.pending}
            self._pending |= outcome.pending
            self._errors |= {id: error.reason for id, error in outcome.errors.items()}
            self._unavailable |= outcome.errors | waiting
            if self._unavailable.keys() <= order.unavailable.keys():
                break
            detour = "detour" if scope == "main" else scope
            order = replace(order, scope=detour, unavailable=dict(self._unavailable))

    def _attempt(self, order: Order, viewed: str, addresses: list[str]) -> Outcome:
        made: dict[str, Any] = {}
        taps: dict[str, Resource] = {}

        def wanted(evaluator: Evaluator) -> tuple[list[Resource], list[Resource]]:
            made.clear()
            taps.clear()
            made.update(self._main_targets(evaluator, viewed) if viewed else {})
            for address in addresses:
                if tap := self._tried(
                    outputs.thumbnail_bytes, evaluator, address, self._request.thumbnail_size
                ):
                    taps[address] = tap
            self._note_failures(evaluator, map(_node, filter(None, [viewed, *addresses])))
            return outputs.handles_in(made), list(taps.values())

        try:
            outcome = self._engine.run(order, wanted)
        except NodeError as error:
            return Outcome(errors={error.node: error})
        scope = self._engine.scopes[order.scope]
        self.files += scope.evaluator.files()
        self._live |= outcome.live
        for address, tap in taps.items():
            entry = outcome.entries.get(tap.id)
            if entry and entry.key != self._request.thumbnails[address]:
                self._thumbnails[address] = Thumbnail(entry.key, _top_row_first(entry.content))
        if made and all(handle.id in outcome.entries for handle in outputs.handles_in(made)):
            self._picture = _top_row_first(outcome.entries[made["picture"].id].content)
            self._values = reading.collected(made.get("values"), outcome)
            self._also = reading.collected(made["also"], outcome)
            if order.timed != "no":
                self._report = report_on(scope, outputs.handles_in(made), outcome.ran)
        return outcome

    def _main_targets(self, evaluator: Evaluator, address: str) -> dict[str, Any]:
        picture = self._tried(outputs.viewport_bytes, evaluator, address, self._request.size)
        if picture is None:
            return {}
        self._bounds = evaluator.value(address).bounds()
        values = self._contents(evaluator, address) if self._request.values else None
        also = {each: self._contents(evaluator, each) for each in self._request.also}
        return {"picture": picture, "values": values, "also": also}

    def _contents(self, evaluator: Evaluator, address: str) -> Any:
        """Some outputs, such as geometry, can be seen but not read. That is no failure."""
        try:
            self._ports[address] = evaluator.value(address)
            return outputs.contents_of(evaluator, address)
        except NodeError:
            return None

    def _tried(self, preview: Callable[..., Resource], *arguments: Any) -> Resource | None:
        try:
            return preview(*arguments)
        except NodeError as error:
            self._errors.setdefault(error.node, error.reason)
            return None

    def _note_failures(self, evaluator: Evaluator, ids: Iterable[str]) -> None:
        reached = evaluator.document.upstream(ids, delayed=True)
        evaluator.evaluate(reached)
        self._warnings |= evaluator.warnings(reached)
        for id in reached:
            error = evaluator.results[id].error
            if error and error.node == id:
                self._errors.setdefault(id, error.reason)
            elif error:
                self._blocked[id] = error.node


def _node(address: str) -> str:
    return address.partition(".")[0]
