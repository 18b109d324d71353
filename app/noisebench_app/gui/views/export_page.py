"""Step 5: labels, the verdict and the files to hand over."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit

from noisebench.export.check import Verdict
from noisebench.model.capture import Labels
from noisebench_app.gui import theme
from noisebench_app.gui.views import parts
from noisebench_app.gui.views.commands import Commands

_OUTCOMES: dict[str, tuple[str, str, theme.Tone]] = {
    "pass": ("Pass", "check-circle", "good"),
    "fail": ("Fail", "close-circle", "error"),
    "undecided": ("Undecided", "help-circle", "warning"),
}


class ExportPage(parts.Page):
    labels_edited = Signal(object)

    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self.camera, self.serial_number, self.operator = QLineEdit(), QLineEdit(), QLineEdit()
        self.notes = QPlainTextEdit(tabChangesFocus=True)
        self.notes.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 14)
        self._whose = parts.ElidedText("muted")
        form = QFormLayout()
        form.setSpacing(parts.SPACING)
        form.addRow("Camera", self.camera)
        form.addRow("Serial no.", self.serial_number)
        form.addRow("Operator", self.operator)
        form.addRow("Notes", self.notes)
        for field in (self.camera, self.serial_number, self.operator):
            field.textEdited.connect(self._edit)
        self.notes.textChanged.connect(self._edit)
        self.outcome, self._reasons = parts.text(role="strong"), parts.text()
        self._figures = parts.text(role="muted")
        verdict = parts.column(self.outcome, self._reasons, self._figures)
        self._verdict = parts.Card(theme.icon("help"), verdict)
        files = (commands.report, commands.convert, commands.save_preview)
        self.fill(
            parts.text("Labels", "heading"),
            self._whose,
            form,
            parts.text("Pass or fail", "heading"),
            parts.button(commands.check),
            self._verdict,
            parts.text("Files", "heading"),
            parts.row(parts.button(commands.save), parts.framed_icon_button(commands.save_all)),
            *map(parts.button, files),
        )
        self.show_verdict(None)

    def show_labels(self, labels: Labels, profile_name: str | None) -> None:
        self._whose.setText(f"Of {profile_name}" if profile_name else "For the next measurement")
        if labels != self._labels():
            self.camera.setText(labels.camera)
            self.serial_number.setText(labels.serial_number)
            self.operator.setText(labels.operator)
            with QSignalBlocker(self.notes):
                self.notes.setPlainText(labels.notes)

    def show_verdict(self, verdict: Verdict | None) -> None:
        self._verdict.setVisible(verdict is not None)
        if verdict:
            title, icon, tone = _OUTCOMES[verdict.outcome]
            self._verdict.glyph.set_icon(theme.icon(icon, tone))
            self.outcome.setText(title)
            self._reasons.setText(verdict.summary)
            rows = (f"{r.figure}: {r.measured} (allowed {r.allowed})" for r in verdict.rows)
            self._figures.setText("\n".join(rows))

    def _labels(self) -> Labels:
        return Labels(
            camera=self.camera.text(),
            serial_number=self.serial_number.text(),
            operator=self.operator.text(),
            notes=self.notes.toPlainText(),
        )

    def _edit(self) -> None:
        self.labels_edited.emit(self._labels())
