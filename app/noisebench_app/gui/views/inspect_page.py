"""Step 4: the profiles at hand."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QListWidgetItem

from noisebench.model.profile import Profile
from noisebench_app.gui import theme
from noisebench_app.gui.views import parts
from noisebench_app.gui.views.commands import Commands
from noisebench_app.gui.views.wording import key_facts


class Row(NamedTuple):
    name: str
    unsaved: bool
    overlaid: bool


class InspectPage(parts.Page):
    selected = Signal(int)
    ticked = Signal(int, bool)

    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self.profiles = parts.item_list("Profiles")
        self.profiles.currentRowChanged.connect(self.selected)
        self.profiles.itemChanged.connect(self._tick)
        self.summary = parts.text()
        self.summary.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        buttons = map(parts.button, (commands.open_profile, commands.merge, commands.remove))
        self.fill(
            parts.text("Profiles", "heading"),
            parts.text("Click to use; tick to overlay or merge.", "muted"),
            self.profiles,
            parts.row(*buttons),
            parts.text("In use", "heading"),
            self.summary,
        )
        self.show_profiles([], -1)
        self.show_summary(None)

    def show_profiles(self, rows: Sequence[Row], current: int) -> None:
        with QSignalBlocker(self.profiles):
            while self.profiles.count() > len(rows):
                self.profiles.takeItem(len(rows))
            for index, row in enumerate(rows):
                item = self.profiles.item(index) or QListWidgetItem(self.profiles)
                item.setText(row.name)
                item.setIcon(theme.icon("circle-medium", "warning") if row.unsaved else QIcon())
                item.setToolTip(parts.tip(row.name + ": not saved yet" * row.unsaved))
                item.setCheckState(
                    Qt.CheckState.Checked if row.overlaid else Qt.CheckState.Unchecked
                )
            self.profiles.setCurrentRow(current)
            parts.fit_rows(self.profiles, least=3)
        self.profiles.scrollToItem(self.profiles.currentItem())

    def show_summary(self, profile: Profile | None) -> None:
        self.summary.setText(key_facts(profile) if profile else "None yet. Measure, or open one.")

    def _tick(self, item: QListWidgetItem) -> None:
        self.ticked.emit(self.profiles.row(item), item.checkState() == Qt.CheckState.Checked)
