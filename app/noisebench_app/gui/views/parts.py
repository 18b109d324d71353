"""The small widgets that every view is made of."""

from html import escape

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QListWidget,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

SPACING = 6
MARGIN = 10
_GLYPH_SIZE = QSize(18, 18)
_MAX_ROWS = 6


def text(content: str = "", role: str = "", *, wrap: bool = True) -> QLabel:
    """A label that shows its content as typed, never as markup."""
    label = QLabel(content, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setProperty("role", role)
    if wrap:
        label.setMinimumWidth(1)  # A long path must not widen the window.
    return label


class ElidedText(QLabel):
    """One line, such as a file's name, that gives up its end where room is short."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setMinimumWidth(1)

    def paintEvent(self, _: QPaintEvent) -> None:
        room = self.contentsRect()
        line = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, room.width())
        with QPainter(self) as painter:
            painter.drawText(room, self.alignment(), line)


def tip(content: str) -> str:
    """A tooltip that wraps, and shows its content as typed."""
    return f"<qt>{escape(content)}</qt>"


def set_role(widget: QWidget, role: str) -> None:
    """Switch to another rule of the style sheet."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().polish(widget)
        widget.update()


def button(action: QAction) -> QPushButton:
    """A push button that mirrors `action`."""

    def mirror() -> None:
        pushed.setText(f" {action.iconText()}")
        pushed.setIcon(action.icon())
        pushed.setToolTip(action.toolTip())
        pushed.setEnabled(action.isEnabled())

    pushed = QPushButton()
    pushed.clicked.connect(action.trigger)
    action.changed.connect(mirror)
    mirror()
    return pushed


def icon_button(action: QAction) -> QToolButton:
    tool = QToolButton(autoRaise=True)
    tool.setDefaultAction(action)
    return tool


def framed_icon_button(action: QAction) -> QToolButton:
    """A variant of the push button beside it."""
    tool = icon_button(action)
    tool.setAutoRaise(False)
    tool.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Minimum)
    return tool


def item_list(name: str) -> QListWidget:
    items = QListWidget()
    items.setAccessibleName(name)
    items.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    items.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    items.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    return items


def fit_rows(items: QListWidget, least: int) -> None:
    """Make a list as high as its rows, up to a point."""
    height = items.fontMetrics().height() + 10
    for index in range(items.count()):
        items.item(index).setSizeHint(QSize(0, height))
    shown = min(max(items.count(), least), _MAX_ROWS)
    items.setFixedHeight(height * shown + 2 * items.frameWidth() + 2)


def row(*parts: QWidget | QLayout | None) -> QHBoxLayout:
    """Side by side; `None` is empty space."""
    layout = QHBoxLayout()
    _fill(layout, parts)
    return layout


def column(*parts: QWidget | QLayout | None) -> QVBoxLayout:
    """One below the other; `None` is empty space."""
    layout = QVBoxLayout()
    _fill(layout, parts)
    return layout


def _fill(layout: QHBoxLayout | QVBoxLayout, parts: tuple[QWidget | QLayout | None, ...]) -> None:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(SPACING)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addLayout(part)


class Glyph(QWidget):
    """An icon beside a text. Unlike a pixmap, it follows the screen's scale and the appearance."""

    def __init__(self, icon: QIcon) -> None:
        super().__init__()
        self._icon = icon
        self.setFixedSize(_GLYPH_SIZE)

    def set_icon(self, icon: QIcon) -> None:
        self._icon = icon
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())


class Card(QFrame):
    """A framed message: an icon, with whatever `body` holds beside it."""

    def __init__(self, icon: QIcon, body: QLayout, *, centered: bool = False) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.glyph = Glyph(icon)
        layout = row(self.glyph)
        layout.addLayout(body, 1)
        if not centered:
            layout.setAlignment(self.glyph, Qt.AlignmentFlag.AlignTop)
        layout.setContentsMargins(8, SPACING, 8, SPACING)
        self.setLayout(layout)


class Page(QWidget):
    """One step's part of the sidebar."""

    def fill(self, *parts: QWidget | QLayout) -> None:
        self.setLayout(column(*parts))


class Sidebar(QScrollArea):
    """A column that scrolls if the window is low."""

    def __init__(self, *parts: QWidget | None) -> None:
        super().__init__(widgetResizable=True)
        self.setObjectName("sidebar")
        content = QWidget()
        layout = column(*parts)
        layout.setContentsMargins(MARGIN, 4, MARGIN, MARGIN)
        content.setLayout(layout)
        self.setWidget(content)
        self.setMinimumWidth(38 * self.fontMetrics().averageCharWidth())
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
