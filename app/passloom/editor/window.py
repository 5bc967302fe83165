"""The main window: it makes the panels, docks them, and remembers where they were."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QDockWidget, QMainWindow, QVBoxLayout, QWidget

from passloom.api.catalog import catalog
from passloom.document.graph import Graph
from passloom.editor.canvas import Canvas
from passloom.editor.feed import Feed
from passloom.editor.files import Files
from passloom.editor.menus import Menus
from passloom.editor.node_commands import NodeCommands
from passloom.editor.notices import Banners, Toast
from passloom.editor.palette import Palette
from passloom.editor.playback import Playback
from passloom.editor.properties import Properties
from passloom.editor.transport import Transport
from passloom.editor.view_bar import ViewBar
from passloom.editor.viewport import Viewport
from passloom.editor.widgets import action_button, icon_button, label, row
from passloom.editor.workspace import Workspace
from passloom.runtime.renderer import Renderer

_Area = Qt.DockWidgetArea
_SIZE = QSize(1600, 1000)


class Window(QMainWindow):
    def __init__(self, graph: Graph, renderer: Renderer, home: Path) -> None:
        """`home` is the folder for the layout, the recent files and the autosaves."""
        super().__init__()
        self._settings = QSettings(str(home / "editor.ini"), QSettings.Format.IniFormat, self)
        self.workspace = workspace = Workspace(graph, self)
        self.playback = Playback(workspace)
        self.feed = Feed(workspace, self.playback, renderer)
        self.banners = Banners()
        self.files = Files(self, workspace, self.banners, self._settings, home / "autosave")
        self.viewport = Viewport(workspace, self.playback, self.feed)
        self.canvas = Canvas(workspace, self.feed)
        self.nodes = NodeCommands(workspace, self.canvas)
        self.node_palette = Palette()
        self.properties = Properties(workspace, self.playback, self.feed)
        self.menus = Menus(self)
        self.view_bar = ViewBar(workspace, self.feed, self.viewport, self.menus.actions)
        self.transport = Transport(workspace, self.playback, self.menus.actions)
        self.toast = Toast(self)
        self.docks: dict[str, QDockWidget] = {}
        self._lay_out()

        workspace.said.connect(self.toast.say)
        workspace.changed.connect(self._follow_title)
        self.files.saved.connect(self._follow_title)
        self.node_palette.chosen.connect(self.nodes.add)
        self.canvas.rename_requested.connect(self.rename)
        # Queued, so that the program that drags is not held up by a question about unsaved work.
        self.canvas.file_dropped.connect(self.files.open, Qt.ConnectionType.QueuedConnection)
        self.viewport.walking_changed.connect(self._follow_focus)
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._follow_focus, Qt.ConnectionType.QueuedConnection)
        if catalog().problems:
            self.banners.post("plug-ins", "\n".join(catalog().problems))
        self._follow_title()
        self.canvas.setFocus()

    def add_dock(self, title: str, panel: QWidget, area: Qt.DockWidgetArea, *tools: str) -> None:
        """Dock a panel, with buttons for the named commands in its title bar."""
        dock = self.docks[title] = QDockWidget(title, self, objectName=title)
        buttons = [action_button(self.menus.actions[name]) for name in tools]
        close = icon_button("close", "Hide this panel", dock.close)
        heading = label(title.upper(), "heading")
        heading.setContentsMargins(4, 0, 12, 0)
        dock.setTitleBarWidget(row(heading, *buttons, None, close, margins=(8, 4)))
        dock.setWidget(panel)
        self.addDockWidget(area, dock)
        self.menus.panels.addAction(dock.toggleViewAction())

    def reset_layout(self) -> None:
        self.restoreState(self._first_layout)
        self._size_docks()

    def rename(self) -> None:
        self.docks["Properties"].show()
        self.properties.begin_renaming()

    def _lay_out(self) -> None:
        centre = QWidget()
        column = QVBoxLayout(centre)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for widget in (self.banners, self.view_bar, self.viewport, self.transport):
            column.addWidget(widget, stretch=widget is self.viewport)
        self.setCentralWidget(centre)
        self.setCorner(Qt.Corner.BottomRightCorner, _Area.RightDockWidgetArea)
        self.setDockNestingEnabled(True)
        tools = "search", "note", "arrange", "frame_nodes", "find"
        self.add_dock("Graph", self.canvas, _Area.BottomDockWidgetArea, *tools)
        self.add_dock("Nodes", self.node_palette, _Area.LeftDockWidgetArea)
        self.add_dock("Properties", self.properties, _Area.RightDockWidgetArea)
        self._hint = label(self.canvas.hint, "dim")
        self._hint.setContentsMargins(8, 0, 0, 0)
        self._hint.setMinimumWidth(1)
        self.statusBar().addWidget(self._hint)
        self.resize(_SIZE.boundedTo(self.screen().availableSize() * 0.94))
        self._size_docks()
        self._first_layout = self.saveState()
        for key, restore in (("geometry", self.restoreGeometry), ("docks", self.restoreState)):
            if isinstance(state := self._settings.value(key), QByteArray):
                restore(state)

    def _size_docks(self) -> None:
        sides = [self.docks["Nodes"], self.docks["Properties"]]
        self.resizeDocks(sides, [210, 320], Qt.Orientation.Horizontal)
        self.resizeDocks(
            [self.docks["Graph"]], [self.height() * 43 // 100], Qt.Orientation.Vertical
        )

    def _follow_title(self) -> None:
        mark = " •" if self.workspace.graph.modified else ""
        self.setWindowTitle(f"{self.files.name}{mark} - Passloom")

    def _follow_focus(self) -> None:
        if self.isActiveWindow() and QApplication.focusWidget() is None:
            self.canvas.setFocus()  # a field has let go, and the keys should work at once
        self._hint.setText(self.viewport.hint if self.viewport.hasFocus() else self.canvas.hint)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_discard():
            event.ignore()
            return
        self._settings.setValue("geometry", self.saveGeometry())
        self._settings.setValue("docks", self.saveState())
        self._settings.sync()
        self.playback.play(False)
        self.feed.close()
        self.files.close()
        self.workspace.release()
