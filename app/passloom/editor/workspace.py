"""`Workspace`: the open graph, the selection, and which output is viewed."""

from collections.abc import Callable, Hashable

from PySide6.QtCore import QObject, Signal

from passloom.document import edits
from passloom.document.clipboard import Selection
from passloom.document.graph import Graph
from passloom.document.model import Document
from passloom.document.wiring import node_of
from passloom.ir.errors import GraphError


class Workspace(QObject):
    #: Another graph was opened. `changed` comes first.
    opened = Signal()
    #: The document was edited; it carries the one before.
    changed = Signal(Document)
    selection_changed = Signal()
    view_changed = Signal()
    drag_changed = Signal()
    #: Something to tell the user, and whether it is a refusal.
    said = Signal(str, bool)

    def __init__(self, graph: Graph, parent: QObject) -> None:
        super().__init__(parent)
        self.graph = graph
        self.document = graph.document
        self.selection = Selection()
        self.pinned = False
        self._chosen = ""
        self._drag: Hashable = None
        graph.listeners.append(self._follow_graph)

    def open(self, graph: Graph, *, keep_view: bool = False) -> None:
        self.release()
        self.graph = graph
        graph.listeners.append(self._follow_graph)
        if not keep_view:
            self.select(Selection())
            self._chosen, self.pinned = "", False
        self._follow_graph()
        if not keep_view:
            self.view_changed.emit()
            self.opened.emit()

    def release(self) -> None:
        self.graph.listeners.remove(self._follow_graph)

    def edit(self, change: Callable[[Document], Document], gesture: Hashable = None) -> bool:
        """Apply an edit, or tell the user why it is refused."""
        try:
            document = change(self.document)
        except GraphError as error:
            self.refuse(str(error))
            return False
        self.graph.commit(document, gesture or self._drag)
        return True

    def refuse(self, reason: str) -> None:
        self.said.emit(reason[:1].upper() + reason[1:], True)

    @property
    def dragging(self) -> bool:
        return self._drag is not None

    def set_dragging(self, dragging: bool) -> None:
        """All edits of one drag are one undo step, and may be drawn at a lower resolution."""
        if dragging != self.dragging:
            self._drag = object() if dragging else None
            self.drag_changed.emit()

    @property
    def active(self) -> str | None:
        """The node that was selected last."""
        return self.selection.nodes[-1] if self.selection.nodes else None

    def select(self, selection: Selection) -> None:
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    @property
    def viewed(self) -> str:
        """The address in the viewport: the chosen one, else the graph's output."""
        return self._chosen or self.document.output

    def view(self, address: str) -> None:
        """Show an address, or with "" follow the graph's output. It ends a pin."""
        address = address and edits.short_address(self.document, address)
        self._chosen, self.pinned = "" if address == self.document.output else address, False
        self.view_changed.emit()

    def view_unless_pinned(self, address: str) -> None:
        if not self.pinned:
            self.view(address)

    def pin(self, pinned: bool) -> None:
        self._chosen, self.pinned = self.viewed, pinned and bool(self.viewed)
        self.view_changed.emit()

    def rename(self, old: str, new: str) -> None:
        chosen, pinned = self._chosen, self.pinned
        if self.edit(lambda document: edits.rename(document, old, new)):
            self.select(Selection((new,)))
            if node_of(chosen) == old:
                self._chosen, self.pinned = new + chosen[len(old) :], pinned
                self.view_changed.emit()

    def _follow_graph(self) -> None:
        before, viewed, selection = self.document, (self.viewed, self.pinned), self.selection
        self.document = self.graph.document
        if self._chosen and node_of(self._chosen) not in self.document.nodes:
            self._chosen, self.pinned = "", False
        self.selection -= selection - Selection.everything(self.document)
        self.changed.emit(before)
        if self.selection != selection:
            self.selection_changed.emit()
        if (self.viewed, self.pinned) != viewed:
            self.view_changed.emit()
