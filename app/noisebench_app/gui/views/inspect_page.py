"""Step 4: the profiles at hand."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFormLayout, QListWidgetItem

from noisebench.model.profile import Profile
from noisebench_app import summary
from noisebench_app.gui import theme
from noisebench_app.gui.views import parts
from noisebench_app.gui.views.commands import Commands

_KEY_FACTS = ("Method", "Frames", "Precision", "Settings")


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
        self._none = parts.text("None yet. Measure, or open one.", "muted")
        self._facts = {name: parts.text() for name in _KEY_FACTS}
        self._form = QFormLayout(verticalSpacing=3)
        for name, fact in self._facts.items():
            self._form.addRow(parts.text(name, "muted", wrap=False), fact)
        buttons = map(parts.button, (commands.open_profile, commands.merge, commands.remove))
        self.fill(
            parts.text("Profiles", "heading"),
            parts.text("Click to use; tick to overlay or merge.", "muted"),
            self.profiles,
            parts.row(*buttons),
            parts.text("In use", "heading"),
            self._none,
            self._form,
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
        known = {row[0]: row[1] for row in summary.measurement(profile).rows} if profile else {}
        self._none.setVisible(not profile)
        for name, fact in self._facts.items():
            fact.setText(known.get(name, ""))
            self._form.setRowVisible(fact, name in known)

    def _tick(self, item: QListWidgetItem) -> None:
        self.ticked.emit(self.profiles.row(item), item.checkState() == Qt.CheckState.Checked)
