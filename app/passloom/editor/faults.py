"""What the renderer has said against nodes, gathered over requests and up to their groups."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from passloom.document.model import Document
from passloom.document.wiring import node_of
from passloom.ir.errors import quote
from passloom.runtime.showing import Shown


def holders(id: str) -> Iterator[str]:
    """The groups around a node, from the inside out."""
    while id := id.rpartition("/")[0]:
        yield id


def _with_groups(texts: Mapping[str, str]) -> dict[str, str]:
    around = {
        group: f"{id[len(group) + 1 :]}: {text}"
        for id, text in reversed(list(texts.items()))
        for group in holders(id)
    }
    return around | dict(texts)


@dataclass(frozen=True)
class Faults:
    """The fields have ids of the flat document. The properties also speak for groups."""

    failing: Mapping[str, str] = field(default_factory=dict)
    waiting: Mapping[str, str] = field(default_factory=dict)
    doubtful: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def errors(self) -> dict[str, str]:
        return _with_groups(self.failing)

    @cached_property
    def warnings(self) -> dict[str, str]:
        return _with_groups(self.doubtful)

    @cached_property
    def blocked(self) -> dict[str, str]:
        around = {group: by for id, by in self.waiting.items() for group in holders(id)}
        return around | dict(self.waiting)

    def reason(self, id: str) -> str:
        """Why a node has no result, naming the node at fault; "" if nothing is known against it."""
        culprit = self.waiting.get(id, id)
        return f"{quote(culprit)}: {self.failing[culprit]}" if culprit in self.failing else ""

    def after(self, shown: Shown, flat: Document) -> "Faults":
        """An answer speaks only for the nodes that its request reached."""
        warnings = {id: "\n".join(texts) for id, texts in shown.warnings.items()}
        news = Faults(shown.errors, shown.blocked, warnings)
        if self == Faults():
            return news
        request = shown.request
        asked = [node_of(each) for each in (request.address, *request.thumbnails) if each]
        others = flat.nodes.keys() - request.document.upstream(asked, delayed=True)

        def merged(old: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
            return {id: text for id, text in old.items() if id in others} | dict(new)

        return Faults(
            merged(self.failing, news.failing),
            merged(self.waiting, news.waiting),
            merged(self.doubtful, news.doubtful),
        )
