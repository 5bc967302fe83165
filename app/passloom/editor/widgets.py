"""Small widgets in the editor's style. All of them show a user's text as plain text."""

import html
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QToolButton,
    QWidget,
)

from passloom.editor.icons import icon

_ACRONYMS = frozenset({"fov", "fps", "gi", "ior", "sdf"})


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """A label that never reads its text as HTML. `role` picks a style from style/theme.qss."""
    result = QLabel()
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setText(text)
    result.setProperty("role", role)
    result.setWordWrap(wrap)
    return result


def tooltip(text: str) -> str:
    """Tooltips guess whether their text is HTML, so it has to be escaped."""
    return f'<p style="white-space:pre-wrap">{html.escape(text)}</p>' if text else ""


def without_mnemonics(text: str) -> str:
    """For menus and buttons, where a single ampersand would vanish."""
    return text.replace("&", "&&")


def title_of(name: str) -> str:
    words = [word.upper() if word in _ACRONYMS else word for word in name.split("_")]
    text = " ".join(words)
    return text[:1].upper() + text[1:]


def icon_button(name: str, tip: str, slot: Callable[[], object]) -> QToolButton:
    button = QToolButton()
    button.setIcon(icon(name))
    button.setToolTip(tip)
    button.setAccessibleName(tip)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    button.clicked.connect(lambda: slot())
    return button


def action_button(action: QAction, *, text: bool = False) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    if text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


def search_box(placeholder: str) -> QLineEdit:
    box = QLineEdit(placeholderText=placeholder)
    box.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
    return box


def row(
    *parts: QWidget | None, margins: tuple[int, int] = (0, 0), on: QWidget | None = None
) -> QWidget:
    """Widgets side by side, `on` a given widget or a new one. None is a gap that stretches."""
    result = on or QWidget()
    layout = QHBoxLayout(result)
    layout.setContentsMargins(*margins, *margins)
    layout.setSpacing(4)
    for part in parts:
        if part is None:
            layout.addStretch()
        else:
            layout.addWidget(part)
    return result


def timer(owner: QObject, milliseconds: int, slot: Callable[[], object], *, once: bool) -> QTimer:
    """A timer that has not been started, and that ends with its owner."""
    result = QTimer(owner)
    result.setInterval(milliseconds)
    result.setSingleShot(once)
    result.timeout.connect(slot)
    return result


def focus_on_hover(widget: QWidget) -> None:
    """Send keys to the area under the pointer, as Blender does, unless the user is typing."""
    if not isinstance(QApplication.focusWidget(), QLineEdit | QPlainTextEdit):
        widget.setFocus()
