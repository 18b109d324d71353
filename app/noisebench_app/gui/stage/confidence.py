"""The confidence slider, with its meaning in plain words."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QVBoxLayout, QWidget

from noisebench_app.gui.stage.controls import AMBER, row, slider, text_line

_DECADE = (10, 7, 5, 3, 2, 1.5)
CONFIDENCES = (
    *(round(1 - step / 10**digits, 9) for digits in range(2, 7) for step in _DECADE),
    0.999999,
)
"""From 90% to 99.9999%, about evenly spaced in the logarithm of the false rate."""


class ConfidenceBar(QWidget):
    changed = Signal(float)

    def __init__(self, wording: str) -> None:
        super().__init__()
        self._wording = wording
        self.slider = slider("confidence", "Confidence", CONFIDENCES, 0.99)
        self.slider.setPageStep(len(_DECADE))
        self.slider.setToolTip(
            "How sure you want to be that a difference is more than noise (Ctrl+[ and Ctrl+]).\n"
            "Higher gives fewer false edges, and misses more faint ones."
        )
        self._number = QLabel(alignment=Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._number.setStyleSheet("font-weight: 600")
        self._number.setMinimumWidth(self.fontMetrics().horizontalAdvance("99.99985%") + 8)
        self.meaning = text_line()
        self.remark = text_line()
        self.extrapolated = QLabel("Extrapolated")
        self.extrapolated.setStyleSheet(f"background: {AMBER}; border-radius: 3px; padding: 0 6px")
        self.extrapolated.setToolTip(
            "The calibration saw too few flat pixels to count false edges this rare,\n"
            "so the rate follows from the noise model alone."
        )
        rows = QVBoxLayout(self)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.setSpacing(2)
        rows.addLayout(row(QLabel("Confidence"), self.slider, self._number))
        rows.addLayout(row(self.meaning, self.extrapolated))
        rows.addWidget(self.remark)
        self.extrapolated.hide()
        self.slider.valueChanged.connect(self._moved)
        self._moved()

    @property
    def value(self) -> float:
        return CONFIDENCES[self.slider.value()]

    def reword(self, wording: str) -> None:
        """`wording` has a place for the odds."""
        self._wording = wording
        odds = float(f"{1 / (1 - self.value):.2g}")
        self.meaning.setText(wording.format(f"{odds:,.0f}"))

    def show_remark(self, text: str, extrapolated: bool) -> None:
        self.remark.setText(text)
        self.extrapolated.setVisible(extrapolated)

    def _moved(self) -> None:
        self._number.setText(percent(self.value))
        self.reword(self._wording)
        self.changed.emit(self.value)


def percent(share: float) -> str:
    """`share` as a percentage with no trailing zeros, and never in scientific notation."""
    return f"{100 * share:.6f}".rstrip("0").rstrip(".") + "%"
