"""Messages above the image. They never block the stream."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Literal

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QToolButton, QWidget

from noisebench.sources import redact
from noisebench_app.gui import theme
from noisebench_app.gui.views.parts import SPACING, Card, column, row, text

Kind = Literal["info", "good", "warning", "error"]

ICONS: dict[Kind, tuple[str, theme.Tone]] = {
    "info": ("information", "accent"),
    "good": ("check-circle", "good"),
    "warning": ("alert", "warning"),
    "error": ("alert-circle", "error"),
}
_MAX_CHARACTERS = 600


class Notices(QWidget):
    """One notice per key: a new one takes the place of the old."""

    posted = Signal()

    def __init__(self) -> None:
        super().__init__(visible=False)
        self.messages: dict[str, str] = {}
        self._cards: dict[str, Card] = {}
        self._layout = column()
        self._layout.setContentsMargins(SPACING, SPACING, SPACING, 0)
        self.setLayout(self._layout)

    def post(
        self,
        key: str,
        message: str,
        kind: Kind = "info",
        actions: Mapping[str, Callable[[], object]] | None = None,
        *,
        focus: bool = False,
    ) -> None:
        """Show `message`, with a button for each of `actions`; a click also dismisses it.

        With `focus`, Enter presses the first button.
        """
        self.dismiss(key)
        message = redact(message)
        label = text(message[:_MAX_CHARACTERS] + "…" * (len(message) > _MAX_CHARACTERS))
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        body = row()
        body.addWidget(label, 1)
        for name, act in (actions or {}).items():
            answer = QPushButton(name, autoDefault=True)
            answer.clicked.connect(partial(self._answer, key, act))
            body.addWidget(answer)
        close = QToolButton(autoRaise=True)
        close.setIcon(theme.icon("close"))
        close.setToolTip("Dismiss (Esc)")
        close.clicked.connect(lambda: self.dismiss(key))
        body.addWidget(close)
        self._cards[key] = card = Card(theme.icon(*ICONS[kind]), body, centered=True)
        self.messages[key] = message
        self._layout.addWidget(card)
        self.show()
        self.posted.emit()
        if focus:
            card.findChildren(QPushButton)[0].setFocus()

    def dismiss(self, *keys: str) -> None:
        for key in keys:
            if card := self._cards.pop(key, None):
                del self.messages[key]
                card.hide()
                card.deleteLater()
        self.setVisible(bool(self._cards))

    def dismiss_latest(self) -> None:
        self.dismiss(*list(self._cards)[-1:])

    def _answer(self, key: str, act: Callable[[], object], _checked: bool = False) -> None:
        self.dismiss(key)
        act()
