"""A camera's mode and controls, with what was asked beside what it reports."""

from functools import partial
from math import isclose

from PySide6.QtCore import QLocale, Signal
from PySide6.QtGui import QAction, QWheelEvent
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QGridLayout, QWidget

from noisebench.sources.base import Control, Mode
from noisebench_app.gui import theme
from noisebench_app.gui.engine.state import SourceState
from noisebench_app.gui.views import parts
from noisebench_app.gui.views.wording import titled

_NAMES = ("exposure", "gain", "white_balance")
_NO_LIMITS = (-1e6, 1e6)


class Controls(QWidget):
    mode_chosen = Signal(object)
    value_asked = Signal(str, float)

    def __init__(self, lock: QAction) -> None:
        super().__init__()
        self._modes: tuple[Mode, ...] = ()
        self.mode = _ModeBox()
        self.mode.setAccessibleName("Mode")
        self.mode.setMinimumWidth(1)
        self.mode.setToolTip(parts.tip("Size and pixel format. The best for measuring come first."))
        self.mode.activated.connect(lambda index: self.mode_chosen.emit(self._modes[index]))
        self.rows = {name: _Row(name) for name in _NAMES}
        grid = QGridLayout()
        grid.setSpacing(parts.SPACING)
        grid.setColumnStretch(1, 1)
        grid.addWidget(parts.text("Asked", "muted"), 0, 1)
        grid.addWidget(parts.text("Actual", "muted", wrap=False), 0, 2)
        for line, (name, row) in enumerate(self.rows.items(), 1):
            row.asked.valueChanged.connect(partial(self.value_asked.emit, name))
            for place, widget in enumerate(row.widgets):
                grid.addWidget(widget, line, place)
        self._table = QWidget()
        self._table.setLayout(parts.column(grid, parts.button(lock)))
        self._warning = parts.text(role="muted")
        heading = parts.text("Camera", "heading")
        self.setLayout(parts.column(heading, self.mode, self._table, self._warning))

    def show_state(self, state: SourceState | None) -> None:
        self.setVisible(bool(state and state.mode))
        if not (state and state.mode):
            return
        modes = state.modes if state.mode in state.modes else (state.mode, *state.modes)
        if modes != self._modes:
            self._modes = modes
            self.mode.clear()
            self.mode.addItems([str(mode) for mode in modes])
        self.mode.setCurrentIndex(modes.index(state.mode))
        for name, row in self.rows.items():
            row.show(state.control(name))
        self._table.setVisible(bool(state.controls))
        if not state.controls:
            self._warning.setText("This camera has no controls here. Fix them in its own software.")
        elif any(control.automatic for control in state.controls):
            self._warning.setText(
                "An automatic control changes the noise. Measuring tries to lock it."
            )
        else:
            self._warning.clear()
        self._warning.setVisible(bool(self._warning.text()))


class _Row:
    def __init__(self, name: str) -> None:
        self.asked = _Number(decimals=3)
        self.asked.setAccessibleName(titled(name))
        self.asked.setKeyboardTracking(False)
        self.asked.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        self.asked.setMinimumWidth(60)
        self.asked.setToolTip(parts.tip("A change locks the control and restarts the statistics."))
        self.actual = parts.text(wrap=False)
        self._mark = parts.Glyph(theme.icon("check"))
        self.widgets = parts.text(titled(name), wrap=False), self.asked, self.actual, self._mark

    def show(self, control: Control | None) -> None:
        for widget in self.widgets:
            widget.setVisible(control is not None)
        if not control:
            return
        asked = control.actual if control.asked is None else control.asked
        typing = self.asked.hasFocus() and self.asked.value() != self.asked.typed()
        if not typing:
            self.asked.blockSignals(True)
            self.asked.setRange(*control.limits or _NO_LIMITS)
            self.asked.setValue(asked)
            self.asked.blockSignals(False)
        self.actual.setText(f"{control.actual:g} {control.unit}")
        if control.automatic:
            icon, about = theme.icon("alert", "warning"), "The camera still adjusts this itself."
        elif not isclose(asked, control.actual, rel_tol=0.02):
            icon, about = theme.icon("alert", "warning"), "The camera did not take the value asked."
        elif control.automatic is None:
            icon, about = theme.icon("help", "muted"), "The camera does not say if this is locked."
        else:
            icon, about = theme.icon("lock-outline", "muted"), "Locked."
        self._mark.set_icon(icon)
        self._mark.setToolTip(about)


class _Number(QDoubleSpinBox):
    def textFromValue(self, value: float) -> str:
        locale = self.locale()
        locale.setNumberOptions(QLocale.NumberOption.OmitGroupSeparator)
        return locale.toString(value, "g", 7)

    def typed(self) -> float:
        return self.locale().toDouble(self.cleanText())[0]

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling the page must not change the camera.


class _ModeBox(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
