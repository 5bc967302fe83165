"""The card on the viewport that shows long work, and cancels what can be cancelled."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QProgressBar, QPushButton

from passloom.editor.feed import Feed
from passloom.editor.widgets import label, timer

#: Work that ends sooner would only make the card flicker.
_PATIENCE_MS = 700
_STEPS = 1000


class ProgressCard(QFrame):
    def __init__(self, feed: Feed) -> None:
        super().__init__(objectName="card")
        self._feed = feed
        self._overdue = False
        self._patience = timer(self, _PATIENCE_MS, self._lose_patience, once=True)
        self.text = label()
        self._bar = QProgressBar(textVisible=False, minimumWidth=240)
        self.button = QPushButton()
        self.button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.button.clicked.connect(self._toggle)
        layout = QGridLayout(self)
        layout.addWidget(self.text, 0, 0)
        layout.addWidget(self._bar, 1, 0)
        layout.addWidget(self.button, 0, 1, 2, 1)
        feed.work_changed.connect(self._follow)
        self.hide()

    def _lose_patience(self) -> None:
        self._overdue = True
        self._follow()

    def _toggle(self) -> None:
        pending = frozenset(work.node for work in self._feed.pending)
        self._feed.halt(self._feed.halted | pending if pending else frozenset())

    def _follow(self) -> None:
        feed = self._feed
        if not feed.busy:
            self._patience.stop()
            self._overdue = False
        elif not self._overdue and not self._patience.isActive():
            self._patience.start()
        self.setVisible(self._overdue or bool(feed.pending or feed.halted))
        if self.isHidden():
            return
        work = feed.pending[0] if feed.pending else feed.progress if self._overdue else None
        if work:
            self.text.setText(f"{work.node}: {work.what}")
        elif self._overdue:
            self.text.setText("Preparing the picture")
        else:
            self.text.setText(f"Stopped: {', '.join(sorted(feed.halted))}")
        fraction = work.fraction if work else None if self._overdue else 0.0
        self._bar.setMaximum(0 if fraction is None else _STEPS)
        self._bar.setValue(round((fraction or 0) * _STEPS))
        self.button.setText("Cancel" if feed.pending else "Resume")
        self.button.setVisible(bool(feed.pending or feed.halted))
