"""`Properties`: a page for the active node, for a note, or with nothing selected for the graph."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QScrollArea, QSizePolicy, QWidget

from passloom.api.parameters import COMPONENTS, Param, Parameter
from passloom.document import animation, edits
from passloom.document.animation import Key, Keyframes
from passloom.document.model import Document
from passloom.editor.feed import Feed
from passloom.editor.playback import Playback
from passloom.editor.properties.fields import Field, Line, Paragraphs, field_for
from passloom.editor.widgets import icon_button, label, title_of, tooltip
from passloom.editor.workspace import Workspace
from passloom.ir.errors import GraphError

_NAME = Parameter("name", "text", "", Param("The node's id in addresses and in the file."))
_NOTE = Parameter("text", "text", "", Param("The first line is the title."))
_OUTPUT = Parameter("output", "text", "", Param("The address that the command line renders."))
_FPS = Parameter("fps", "float", 60, Param("Frames a second.", 1, 1000, slider=(1, 120)))
_LENGTH = Parameter(
    "length",
    "int",
    600,
    Param("Playback starts again after this.", 1, animation.MAX_FRAME, "frames", (1, 1800)),
)


class Page(QWidget):
    """Rows of named fields, each bound to a value in the document."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.fields: dict[str, Field] = {}
        self.resets: dict[str, QWidget] = {}
        self.workspace = workspace
        self._updates: list[Callable[[], None]] = []
        self._grid = QGridLayout(self)
        self._grid.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._grid.setContentsMargins(12, 2, 6, 12)
        self._grid.setHorizontalSpacing(4)
        self._grid.setVerticalSpacing(5)
        self._grid.setColumnMinimumWidth(0, 108)
        self._grid.setColumnMinimumWidth(2, 22)
        self._grid.setColumnStretch(1, 1)

    def refresh(self) -> None:
        for update in self._updates:
            update()

    def add_text(self, text: str | Callable[[], str], role: str) -> None:
        widget = label(role=role, wrap=True)
        widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        widget.setMinimumWidth(1)
        self._grid.addWidget(widget, self._grid.rowCount(), 0, 1, 3)

        def update() -> None:
            widget.setText(text if isinstance(text, str) else text())
            widget.setVisible(bool(widget.text()))

        self._updates.append(update)

    def add_field(
        self,
        field: Field,
        read: Callable[[], Any],
        write: Callable[[Any], object],
        *,
        reset: Callable[[], object] | None = None,
        applies: Callable[[], bool] = lambda: True,
    ) -> None:
        parameter, top = field.parameter, self._grid.rowCount()
        unit = parameter.info.unit if parameter.kind in COMPONENTS else ""
        name = label(title_of(parameter.name) + f" ({unit})" * bool(unit))
        name.setMinimumHeight(22)
        self._grid.addWidget(name, top, 0, 1, 1 + field.wide)
        self._grid.addWidget(field, top + field.wide, 1 - field.wide, 1, 1 + field.wide)
        field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for widget in (name, field):
            widget.setToolTip(tooltip(parameter.info.help))
        field.edited.connect(write)
        field.refused.connect(self.workspace.refuse)
        field.dragging.connect(self.workspace.set_dragging)
        self.fields[parameter.name] = field
        button = icon_button("reset", "Reset to the default", reset) if reset else None
        if button:
            button.setFixedSize(22, 22)
            self._grid.addWidget(button, top + field.wide, 2, Qt.AlignmentFlag.AlignTop)
            self.resets[parameter.name] = button

        def update() -> None:
            value = read()
            field.show_value(value)
            name.setVisible(applies())
            field.setVisible(applies())
            if button:
                button.setVisible(applies() and value != parameter.default)

        self._updates.append(update)


def _visit(field: Field) -> Hashable:
    return field.visit if isinstance(field, Paragraphs) else None


class NodePage(Page):
    def __init__(self, workspace: Workspace, playback: Playback, feed: Feed, id: str) -> None:
        super().__init__(workspace)
        self._playback, self._id = playback, id
        node = workspace.document.nodes[id]
        description = node.description
        self.add_text(description.title if description else node.type, "title")
        missing = "This node type is not installed. Its settings and wires are kept when you save."
        paragraphs = description.help.replace("`", "").split("\n\n") if description else [missing]
        self.add_text(paragraphs[0].replace("\n", " ") + "\n", "dim")
        self.add_text(lambda: feed.errors.get(id, ""), "error")
        self.name = Line(_NAME)
        self.add_field(self.name, lambda: id, lambda new: workspace.rename(id, new.strip()))
        for parameter in description.parameters.values() if description else ():
            field = field_for(parameter)
            self.add_field(
                field,
                partial(self._read, parameter),
                partial(self._write, field),
                reset=partial(self._set, parameter.name, parameter.default),
                applies=partial(self._applies, parameter),
            )
        self.add_text(
            "".join("\n" + each.replace("\n", " ") + "\n" for each in paragraphs[1:]), "dim"
        )

    def _held(self, name: str) -> Any:
        return self.workspace.document.nodes[self._id].params.get(name)

    def _read(self, parameter: Parameter) -> Any:
        try:
            value = animation.checked(parameter, self._held(parameter.name))
        except GraphError:  # a node that adapts to its code keeps values that no longer fit
            return parameter.default
        if isinstance(value, Keyframes):
            frame, fps = self._playback.frame, self.workspace.document.fps
            return animation.value_at(parameter, value, frame, fps)
        return value

    def _write(self, field: Field, value: Any) -> None:
        if self._id not in self.workspace.document.nodes:
            return
        held = self._held(field.parameter.name)
        if isinstance(held, Keyframes):
            value = held.with_key(Key(self._playback.frame, value))
        self._set(field.parameter.name, value, _visit(field))

    def _set(self, name: str, value: Any, gesture: Hashable = None) -> None:
        address = f"{self._id}.{name}"
        self.workspace.edit(lambda document: edits.set_parameter(document, address, value), gesture)

    def _applies(self, parameter: Parameter) -> bool:
        when = parameter.info.when
        return not when or self._held(when[0]) in when[1:]


class NotePage(Page):
    def __init__(self, workspace: Workspace, id: str) -> None:
        super().__init__(workspace)
        self.text = Paragraphs(_NOTE)

        def write(text: str) -> None:
            note = replace(workspace.document.notes[id], text=text)
            workspace.edit(lambda document: edits.set_note(document, id, note), _visit(self.text))

        self.add_text("Note", "title")
        self.add_text("Nodes that lie on a note move with it.", "dim")
        self.add_field(self.text, lambda: workspace.document.notes[id].text, write)


class GraphPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.add_text("Graph", "title")
        self.add_text("Select a node to edit its parameters.\n", "dim")
        self._bind(_OUTPUT, edits.set_output)
        self._bind(_FPS, lambda old, fps: edits.set_timing(old, _FPS.check(fps), old.length))
        self._bind(_LENGTH, lambda old, n: edits.set_timing(old, old.fps, _LENGTH.check(n)))

    def _bind(self, parameter: Parameter, change: Callable[[Document, Any], Document]) -> None:
        self.add_field(
            field_for(parameter),
            lambda: getattr(self.workspace.document, parameter.name),
            lambda value: self.workspace.edit(lambda document: change(document, value)),
        )


class Properties(QScrollArea):
    def __init__(self, workspace: Workspace, playback: Playback, feed: Feed) -> None:
        super().__init__(widgetResizable=True, minimumWidth=280)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._workspace, self._playback, self._feed = workspace, playback, feed
        self._subject: object = None
        self._node: str | None = None
        self.page: Page
        for signal in (workspace.changed, workspace.selection_changed, feed.errors_changed):
            signal.connect(self._follow)
        playback.changed.connect(self._follow_frame)
        self._follow()

    def begin_renaming(self) -> None:
        if isinstance(self.page, NodePage):
            self.page.name.line.setFocus()
            self.page.name.line.selectAll()
        elif isinstance(self.page, NotePage):
            self.page.text.page.setFocus()
            self.page.text.page.selectAll()

    def _follow_frame(self) -> None:
        id = self._workspace.active
        values = self._workspace.document.nodes[id].params.values() if id else ()
        if any(isinstance(value, Keyframes) for value in values):
            self.page.refresh()

    def _follow(self) -> None:
        workspace = self._workspace
        id, notes = workspace.active, workspace.selection.notes
        description = workspace.document.nodes[id].description if id else None
        subject = (id, description and dict(description.parameters)) if id else notes[-1:]
        if subject == self._subject:
            self.page.refresh()
            return
        # Code can change its node's parameters while it is being typed.
        typing = self._paragraphs_in_use() if id and id == self._node else None
        visit = typing.visit if typing else None
        self._subject, self._node = subject, id
        if old := self.takeWidget():
            # The edit that ends a page may come from one of its own fields.
            old.setParent(self)
            old.deleteLater()
        if id:
            self.page = NodePage(workspace, self._playback, self._feed, id)
        else:
            self.page = NotePage(workspace, notes[-1]) if notes else GraphPage(workspace)
        self.setWidget(self.page)
        self.page.refresh()
        if typing and isinstance(heir := self.page.fields.get(typing.parameter.name), Paragraphs):
            heir.take_over(typing)
            heir.visit = visit

    def _paragraphs_in_use(self) -> Paragraphs | None:
        fields = (field for field in self.page.fields.values() if isinstance(field, Paragraphs))
        return next((field for field in fields if field.page.hasFocus()), None)
