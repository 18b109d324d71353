"""Step 3: the measurement, and the ways to take it further."""

from PySide6.QtWidgets import QWidget

from noisebench_app.gui.engine.state import SourceState
from noisebench_app.gui.views import parts
from noisebench_app.gui.views.commands import Commands


class MeasurePage(parts.Page):
    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self._how = parts.text(role="muted")
        self._first = parts.text("These add to a profile, so measure first.", "muted")
        self._further = QWidget()
        self._further.setLayout(
            parts.column(
                parts.button(commands.record),
                parts.text("Sensor figures", "heading"),
                self._first,
                parts.row(
                    parts.button(commands.dark), parts.framed_icon_button(commands.dark_folder)
                ),
                parts.row(
                    parts.button(commands.flat), parts.framed_icon_button(commands.flat_folder)
                ),
                parts.text("Series", "heading"),
                parts.button(commands.exposure_series),
                parts.button(commands.gain_series),
            )
        )
        self.fill(parts.text("Noise", "heading"), self._how, self._further)

    def show_source(self, state: SourceState | None, *, has_profile: bool, busy: bool) -> None:
        if not state:
            how = "Choose a source first."
        elif state.is_still:
            how = "One image gives an estimate, from its flat areas."
        elif state.is_emva:
            how = "The set's bright and dark points give the line and every sensor figure."
        elif state.live:
            how = "Keep the scene still. The run stops by itself when it is precise enough."
        else:
            how = "Every frame is measured, from the first to the last."
        self._how.setText(how)
        self._first.setVisible(not has_profile)
        self._further.setVisible(not busy)  # The findings need the room.
