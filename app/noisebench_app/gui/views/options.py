"""What a source does not say about its own frames: Bayer pattern, levels and raw layout."""

from typing import Any, get_args

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QPushButton, QToolButton, QWidget

from noisebench.errors import NoisebenchError
from noisebench.image.channels import Bayer
from noisebench.sources import RawLayout
from noisebench_app.gui import theme
from noisebench_app.gui.engine.state import Request
from noisebench_app.gui.views import parts

_AUTOMATIC = "From the source"


class Options(QWidget):
    """Folded away until a source needs them."""

    applied = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.bayer = QComboBox()
        self.bayer.addItems([_AUTOMATIC, *get_args(Bayer), "None"])
        self.bayer.setToolTip(
            parts.tip("The colors of a raw mosaic's top-left 2×2 pixels; None for mono.")
        )
        self.black = self._field(_AUTOMATIC, "The level with no light, in DN.")
        self.white = self._field(_AUTOMATIC, "The level at which the camera clips, in DN.")
        self.raw = [
            self._field(name, f"The {name} of a frame in a .raw file, which has no header.")
            for name in ("width", "height", "bits")
        ]
        self.apply = QPushButton(theme.icon("check"), " Open with these")
        self.apply.clicked.connect(self.applied)
        self._raw_row = parts.row(*self.raw)
        self._form = QFormLayout()
        self._form.setContentsMargins(0, 0, 0, 0)
        self._source = parts.ElidedText("muted")
        self._form.addRow(self._source)
        self._form.addRow("Bayer", self.bayer)
        self._form.addRow("Black level", self.black)
        self._form.addRow("White level", self.white)
        self._form.addRow("Raw layout", self._raw_row)
        self._form.addRow(self.apply)
        self._body = QWidget(visible=False)
        self._body.setLayout(self._form)
        self._fold = QToolButton(autoRaise=True)
        self._fold.setText("Pattern and levels")
        self._fold.setCheckable(True)
        self._fold.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._fold.setToolTip(parts.tip("Say how the frames are stored, if the source does not."))
        self._fold.toggled.connect(self._show_body)
        self._show_body(False)
        self.setLayout(parts.column(self._fold, self._body))

    def unfold(self, *, raw: bool) -> None:
        self._fold.setChecked(True)
        if raw:
            self._form.setRowVisible(self._raw_row, True)
        (self.raw[0] if raw else self.bayer).setFocus()

    def show_request(self, request: Request) -> None:
        self._source.setText(f"For {request.label}")
        any_case = Qt.MatchFlag.MatchFixedString
        self.bayer.setCurrentIndex(self.bayer.findText(request.bayer or _AUTOMATIC, any_case))
        raw = request.raw
        layout = (raw.width, raw.height, raw.bits) if raw else (None, None, None)
        values = (request.black_level, request.white_level, *layout)
        for field, value in zip((self.black, self.white, *self.raw), values, strict=True):
            field.setText("" if value is None else f"{value:g}")
        self._form.setRowVisible(self._raw_row, raw is not None)

    def values(self) -> dict[str, Any]:
        """The options of a `Request`, as typed."""
        layout = [field.text().strip() for field in self.raw]
        if any(layout) and not all(map(str.isdecimal, layout)):
            raise NoisebenchError("Give the raw layout's width, height and bits as whole numbers.")
        return {
            "bayer": self.bayer.currentText() if self.bayer.currentIndex() else None,
            "black_level": _level(self.black.text()),
            "white_level": _level(self.white.text()),
            "raw": RawLayout(*map(int, layout)) if any(layout) else None,
        }

    def _field(self, placeholder: str, about: str) -> QLineEdit:
        field = QLineEdit(placeholderText=placeholder, maxLength=12)
        field.setToolTip(parts.tip(about))
        field.returnPressed.connect(self.applied)
        return field

    def _show_body(self, shown: bool) -> None:
        self._body.setVisible(shown)
        self._fold.setIcon(theme.icon("chevron-down" if shown else "chevron-right"))


def _level(typed: str) -> float | None:
    try:
        return float(typed) if typed.strip() else None
    except ValueError as error:
        raise NoisebenchError(f"{typed!r} is not a level. Type a number, such as 4095.") from error
