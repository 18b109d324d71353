"""Small controls, built alike on every page. Those with an object name are remembered."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSettings, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QSizePolicy,
    QSlider,
    QWidget,
)

AMBER = "rgba(240, 176, 64, 70)"
"""The background of a caution, on light and dark alike."""


class Dial(QWidget):
    """A named slider over a list of values, with the present one written beside it."""

    changed = Signal()

    def __init__(
        self, key: str, name: str, values: Sequence[float], default: float, tip: str
    ) -> None:
        super().__init__()
        self._values = values
        self.slider = slider(key, name, values, default)
        self.slider.setMinimumWidth(48)
        self._number = QLabel(f"{self.value:g}")
        widths = (self.fontMetrics().horizontalAdvance(f"{value:g}") for value in values)
        self._number.setMinimumWidth(max(widths) + 4)
        self.setLayout(row(QLabel(name), self.slider, self._number))
        self.setToolTip(tip)
        self.slider.valueChanged.connect(self._moved)

    @property
    def value(self) -> float:
        return self._values[self.slider.value()]

    def _moved(self) -> None:
        self._number.setText(f"{self.value:g}")
        self.changed.emit()


def slider(key: str, name: str, values: Sequence[float], default: float) -> QSlider:
    """Its position is an index into `values`."""
    control = QSlider(Qt.Orientation.Horizontal)
    control.setObjectName(key)
    control.setAccessibleName(name)
    control.setRange(0, len(values) - 1)
    control.setValue(values.index(default))
    return control


def choice(key: str, name: str, options: Mapping[str, tuple[object, str]]) -> QComboBox:
    """`options` maps each label to its value and a sentence that explains it."""
    box = QComboBox()
    box.setObjectName(key)
    box.setAccessibleName(name)
    for index, (label, (value, tip)) in enumerate(options.items()):
        box.addItem(label, value)
        box.setItemData(index, tip, Qt.ItemDataRole.ToolTipRole)
    box.setToolTip("\n".join(f"{label}: {tip}" for label, (_, tip) in options.items()))
    return box


def switch(key: str, label: str, tip: str, *, on: bool = False) -> QCheckBox:
    box = QCheckBox(label)
    box.setObjectName(key)
    box.setToolTip(tip)
    box.setChecked(on)
    return box


def text_line(tip: str = "") -> QLabel:
    """A line of plain text whose length never changes the layout."""
    label = QLabel(textFormat=Qt.TextFormat.PlainText)
    label.setToolTip(tip)
    label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return label


def row(*items: QWidget | None) -> QHBoxLayout:
    """`items` from left to right, with spare room at each `None`. A choice gets its name."""
    layout = QHBoxLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(6)
    for item in items:
        if isinstance(item, QComboBox):
            layout.addSpacing(6 if layout.count() else 0)
            layout.addWidget(QLabel(item.accessibleName()))
        if item is None:
            layout.addStretch()
        else:
            layout.addWidget(item, stretch=int(isinstance(item, Dial) or _is_elastic(item)))
    return layout


def _is_elastic(widget: QWidget) -> bool:
    return widget.sizePolicy().horizontalPolicy() == QSizePolicy.Policy.Ignored


def save_controls(parent: QWidget, settings: QSettings) -> None:
    for key, (control, name) in _remembered(parent).items():
        settings.setValue(key, int(control.property(name)))


def restore_controls(parent: QWidget, settings: QSettings) -> None:
    """Values that are missing or make no sense leave their controls as they are."""
    for key, (control, name) in _remembered(parent).items():
        stored = str(settings.value(key))
        if stored.isdecimal() and int(stored) < _positions(control):
            control.setProperty(name, int(stored))


def _positions(control: QWidget) -> int:
    if isinstance(control, QComboBox):
        return control.count()
    return control.maximum() + 1 if isinstance(control, QSlider) else 2


def _remembered(parent: QWidget) -> dict[str, tuple[QWidget, str]]:
    properties: dict[type[QWidget], str] = {
        QComboBox: "currentIndex",
        QSlider: "value",
        QCheckBox: "checked",
    }
    return {
        f"stage/{control.objectName()}": (control, name)
        for kind, name in properties.items()
        for control in parent.findChildren(kind)
        if control.objectName()
    }
