"""The bar of steps, with the measurement's progress and the button for what comes next."""

from collections.abc import Set
from typing import Literal, get_args

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QButtonGroup, QFrame, QProgressBar, QSizePolicy, QToolButton

from noisebench_app.gui import theme
from noisebench_app.gui.views import parts
from noisebench_app.gui.views.commands import Commands

Step = Literal["Camera", "Chart", "Measure", "Inspect", "Export"]
STEPS: tuple[Step, ...] = get_args(Step)

_ABOUT = (
    "Choose the source and set its controls.",
    "Aim at the chart.",
    "Measure the noise, then the sensor.",
    "Choose and compare profiles.",
    "Label, check and hand over the profile.",
)
_MEASURE_ICONS = {"Pause": "pause", "Estimate": "image-filter-center-focus"}
_BAR_STEPS = 1000


class StepBar(QFrame):
    selected = Signal(int)

    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self.setObjectName("stepBar")
        self._commands = commands
        self._steps = QButtonGroup(self)
        self.step_actions: list[QAction] = []
        layout = parts.row()
        layout.setSpacing(2)
        layout.setContentsMargins(4, 0, parts.MARGIN, 0)
        for index in range(len(STEPS)):
            if index:
                layout.addWidget(parts.text("›", "muted", wrap=False))
            layout.addWidget(self._add_step(index))
        self._steps.idToggled.connect(lambda *_: self.selected.emit(self._steps.checkedId()))

        self.progress_text = parts.ElidedText()
        self.progress_text.setToolTip(
            parts.tip(
                "How well the variance is known at its least certain level, at 95% confidence."
            )
        )
        self._bar = QProgressBar(textVisible=False)
        self.measure = parts.button(commands.measure)
        self.measure.setMinimumWidth(112)
        self.finish = parts.icon_button(commands.finish)
        self.reset = parts.icon_button(commands.reset)
        self.export = parts.button(commands.export)
        progress = parts.column(None, self.progress_text, self._bar, None)
        progress.setSpacing(3)
        layout.addSpacing(2 * parts.MARGIN)
        layout.addLayout(parts.row(self.measure, self.finish, self.reset))
        layout.addSpacing(parts.MARGIN)
        layout.addLayout(progress, 1)
        layout.addSpacing(parts.MARGIN)
        layout.addLayout(parts.row(parts.icon_button(commands.plots), self.export))
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.select("Camera")

    @property
    def current(self) -> Step:
        return STEPS[self._steps.checkedId()]

    def select(self, step: Step) -> None:
        self._steps.button(STEPS.index(step)).setChecked(True)

    def show_done(self, done: Set[Step]) -> None:
        for index, step in enumerate(STEPS):
            pending = theme.icon(f"numeric-{index + 1}-circle-outline", "muted")
            icon = theme.icon("check-circle", "good") if step in done else pending
            self._steps.button(index).setIcon(icon)

    def show_next(self, verb: str, obvious: Literal["measure", "export"] | None) -> None:
        """Name the measure button `verb`, and highlight the button to press next."""
        self._commands.measure.setText(f"&{verb}")
        self._commands.measure.setIconText(verb)
        icons = {"measure": _MEASURE_ICONS.get(verb, "play"), "export": "export-variant"}
        self._commands.measure.setIcon(theme.icon(icons["measure"]))
        for name, button in (("measure", self.measure), ("export", self.export)):
            parts.set_role(button, "next" if name == obvious else "")
            button.setIcon(theme.icon(icons[name], "on accent" if name == obvious else "text"))

    def show_progress(self, message: str, share: float | None = None) -> None:
        """`share` of the way is done: 0 shows the bar as busy, and `None` hides it."""
        self.progress_text.setText(message)
        self._bar.setVisible(share is not None)
        self._bar.setMaximum(0 if share == 0 else _BAR_STEPS)
        self._bar.setValue(round(_BAR_STEPS * min(1, share or 0)))

    def _add_step(self, index: int) -> QToolButton:
        step, keys = STEPS[index], f"Alt+{index + 1}"
        button = QToolButton()
        button.setText(step)
        button.setCheckable(True)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        button.setToolTip(parts.tip(f"{_ABOUT[index]} ({keys})"))
        button.setProperty("role", "step")
        self._steps.addButton(button, index)
        action = QAction(f"&{index + 1} {step}", self, shortcut=QKeySequence(keys))
        action.triggered.connect(button.click)
        self.step_actions.append(action)
        return button
