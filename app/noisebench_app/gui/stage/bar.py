"""Above the image: the tabs, the view's buttons and the notice. It owns the stage's actions."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QLabel, QToolButton, QVBoxLayout, QWidget

from noisebench_app.gui import theme
from noisebench_app.gui.stage.controls import AMBER, row

_STYLE = """
QToolButton#tab { border: 0; border-bottom: 2px solid transparent; border-radius: 0;
    background: transparent; padding: 5px 12px; font-weight: 600;
    color: palette(placeholder-text); }
QToolButton#tab:hover { background: palette(midlight); }
QToolButton#tab:checked { border-bottom-color: palette(highlight); color: palette(window-text); }
QToolButton#tab:focus { color: palette(link); }
"""


class StageBar(QWidget):
    def __init__(self, titles: list[str]) -> None:
        super().__init__()
        self.tabs = QActionGroup(self)
        for number, title in enumerate(titles, 1):
            tab = self._action(title, f"Ctrl+{number}", f"Show the {title} page", checkable=True)
            self.tabs.addAction(tab)
        self.tabs.actions()[0].setChecked(True)
        self._separate()
        self.freeze = self._action(
            "Freeze", "Ctrl+F", "Hold this frame; the measurement goes on", "snowflake", True
        )
        self.brighten = self._action(
            "Brighten",
            "Ctrl+B",
            "Stretch a dim image on Live and Edges, for display only",
            "brightness-6",
            True,
        )
        self._separate()
        self.fit = self._action("Fit", "Ctrl+0", "Show the whole image", "fit-to-screen-outline")
        self.actual = self._action("1:1", "Ctrl+9", "One image pixel to each screen pixel")
        self.zoom_in = self._action("Zoom in", "Ctrl++", "Or turn the wheel")
        self.zoom_in.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
        self.zoom_out = self._action("Zoom out", "Ctrl+-", "Or turn the wheel")
        self._separate()
        self.place = self._action("Place the chart by hand", "Ctrl+K", "Mark its four corners")
        self.raise_confidence = self._action("Raise the confidence", "Ctrl+]", "Fewer false edges")
        self.lower_confidence = self._action("Lower the confidence", "Ctrl+[", "More faint edges")

        self.zoom = QLabel(alignment=Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.zoom.setMinimumWidth(self.fontMetrics().horizontalAdvance("6400%"))
        self.zoom.setToolTip("Turn the wheel to zoom; drag or press the arrows to pan.")
        self.notice = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.notice.setStyleSheet(f"background: {AMBER}; border-radius: 4px; padding: 5px 8px")
        tabs = [_button(action, "tab") for action in self.tabs.actions()]
        tools = [_button(action) for action in (self.freeze, self.brighten, self.fit, self.actual)]
        rows = QVBoxLayout(self)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.addLayout(row(*tabs, None, *tools, self.zoom))
        rows.addWidget(self.notice)
        self.notice.hide()
        self.setStyleSheet(_STYLE)

    def show_zoom(self, zoom: float | None) -> None:
        """`None` while there is no image, which disables what needs one."""
        self.zoom.setText("" if zoom is None else f"{zoom:.0%}")
        viewing = self.fit, self.actual, self.zoom_in, self.zoom_out
        for action in (self.freeze, self.brighten, self.place, *viewing):
            action.setEnabled(zoom is not None)

    def _separate(self) -> None:
        line = QAction(self)
        line.setSeparator(True)
        self.addAction(line)

    def _action(
        self, text: str, keys: str, tip: str, icon: str = "", checkable: bool = False
    ) -> QAction:
        action = QAction(text, self, checkable=checkable)
        action.setShortcut(QKeySequence(keys))
        shown = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{tip} ({shown}).")
        if icon:
            action.setIcon(theme.icon(icon))
        self.addAction(action)
        return action


def _button(action: QAction, name: str = "") -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setObjectName(name)
    button.setDefaultAction(action)
    styles = Qt.ToolButtonStyle
    plain = action.icon().isNull()
    button.setToolButtonStyle(
        styles.ToolButtonTextOnly if plain else styles.ToolButtonTextBesideIcon
    )
    return button
