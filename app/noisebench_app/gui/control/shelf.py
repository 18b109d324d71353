"""The profiles at hand: which one is in use, which are overlaid, and which are not saved yet."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from noisebench.chart.layout import Chart
from noisebench.export.check import Verdict
from noisebench.image.encoding import Picture
from noisebench.model.capture import Labels
from noisebench.model.profile import Profile
from noisebench_app.gui.control.autosave import UNFINISHED, Autosave
from noisebench_app.gui.control.background import Background
from noisebench_app.gui.views.inspect_page import Row
from noisebench_app.gui.views.window import Window
from noisebench_app.gui.views.wording import counted

_TYPING_PAUSE_MS = 500


@dataclass(eq=False)
class Entry:
    """A profile, with what its report shows beside it."""

    name: str
    profile: Profile
    picture: Picture | None = None
    chart: Chart | None = None
    verdict: Verdict | None = None
    path: Path | None = None
    """Where the user last saved it."""
    draft: Path | None = None
    """Its autosave, while it differs from what the user saved."""
    overlaid: bool = False


class Shelf(QObject):
    changed = Signal()
    selected = Signal()

    def __init__(self, window: Window, background: Background, autosave: Autosave) -> None:
        super().__init__()
        self._window, self._background, self._autosave = window, background, autosave
        self.entries: list[Entry] = []
        self.current: Entry | None = None
        self.next_labels = Labels()
        """For the next measurement."""
        self._at_risk: set[Path] = set()
        self._typed_into: Entry | None = None
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._typing.timeout.connect(self.flush)
        page = window.inspect_page
        page.selected.connect(lambda row: self.select(self.entries[row]))
        page.ticked.connect(self._overlay)
        window.export_page.labels_edited.connect(self._relabel)
        window.commands.remove.triggered.connect(self._remove_current)

    @property
    def overlaid(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.overlaid]

    @property
    def at_risk(self) -> int:
        """Profiles that are neither saved nor, since that failed, autosaved."""
        return sum(entry.draft in self._at_risk for entry in self.entries)

    def add_measured(self, entry: Entry, *, unfinished: bool = False) -> None:
        """Label, autosave and use a new result."""
        if entry.profile.labels == Labels():
            entry.profile = entry.profile.replace(labels=self.next_labels)
        # The next measurement may be of another unit.
        self.next_labels = self.next_labels.replace(serial_number="", notes="")
        entry.draft = self._autosave.new_path(unfinished=unfinished)
        self._write_draft(entry)
        self.add(entry)

    def add(self, entry: Entry) -> None:
        entry.name = self._unique(entry.name)
        self.entries.append(entry)
        self.select(entry)

    def select(self, entry: Entry | None) -> None:
        self.flush()
        self.current = entry
        self._window.notices.dismiss("check")  # It would seem to speak of this profile.
        self.selected.emit()
        self.show_labels()
        self.refresh()

    def show_labels(self) -> None:
        """Let the label fields edit the profile in use or, if none is, the next one."""
        if entry := self.current:
            self._window.export_page.show_labels(entry.profile.labels, entry.name)
        else:
            self._window.export_page.show_labels(self.next_labels, None)

    def update(self, entry: Entry, profile: Profile) -> None:
        """Put `profile`, which has more in it, in place of the entry's."""
        entry.profile, entry.verdict = profile.replace(labels=entry.profile.labels), None
        self._write_draft(entry)
        self.refresh()

    def mark_saved(self, entry: Entry, profile: Profile, path: Path) -> None:
        entry.path = path
        entry.name = self._unique(path.stem, but=entry)
        if entry.profile is profile:
            self._discard_draft(entry)
        self.show_labels()
        self.refresh()

    def offer_recovered(self) -> None:
        self._background.write(self._autosave.recover, self._offer)

    def flush(self) -> None:
        """Autosave the labels that were just typed."""
        self._typing.stop()
        if entry := self._typed_into:
            self._typed_into = None
            self._write_draft(entry)
            self.refresh()

    def refresh(self) -> None:
        rows = [Row(e.name, e.draft is not None, e.overlaid) for e in self.entries]
        current = self.entries.index(self.current) if self.current else -1
        self._window.inspect_page.show_profiles(rows, current)
        self.changed.emit()

    def _unique(self, name: str, but: Entry | None = None) -> str:
        taken = {entry.name for entry in self.entries if entry is not but}
        names = (name, *(f"{name} ({copy})" for copy in range(2, len(taken) + 2)))
        return next(candidate for candidate in names if candidate not in taken)

    def _overlay(self, row: int, overlaid: bool) -> None:
        self.entries[row].overlaid = overlaid
        self.changed.emit()

    def _relabel(self, labels: Labels) -> None:
        if entry := self.current:
            entry.profile, self._typed_into = entry.profile.replace(labels=labels), entry
            self.next_labels = Labels(camera=labels.camera, operator=labels.operator)
            self._typing.start()
        else:
            self.next_labels = labels

    def _write_draft(self, entry: Entry) -> None:
        def failed(error: BaseException) -> None:
            self._at_risk.add(draft)
            self._window.notices.post(
                "autosave",
                f"Autosave failed, so save the profile yourself before you close. {error}",
                "warning",
            )

        entry.draft = draft = entry.draft or self._autosave.new_path()
        save = partial(self._autosave.save, entry.profile, draft)
        self._background.write(save, lambda _: self._at_risk.discard(draft), failed)

    def _discard_draft(self, entry: Entry) -> None:
        if entry.draft:
            self._background.write(partial(self._autosave.discard, entry.draft))
            entry.draft = None

    def _remove_current(self) -> None:
        def undo(entry: Entry) -> None:
            self._write_draft(entry)
            self.add(entry)

        self.flush()
        if not (entry := self.current):
            return
        if entry.draft:
            self._window.notices.post(
                "removed",
                f"{entry.name} was removed without being saved.",
                "warning",
                {"Undo": partial(undo, entry)},
            )
        self._discard_draft(entry)
        self.entries.remove(entry)
        self.select(self.entries[-1] if self.entries else None)

    def _offer(self, drafts: list[Path]) -> None:
        def restore() -> None:
            for draft in drafts:
                self._background.write(partial(Profile.load, draft), partial(restored, draft))
            self._window.steps.select("Inspect")

        def restored(draft: Path, profile: Profile) -> None:
            name = name_of(profile, UNFINISHED if draft.name.startswith(UNFINISHED) else "")
            self.add(Entry(name, profile, draft=draft))

        def discard() -> None:
            for draft in drafts:
                self._background.write(partial(self._autosave.discard, draft))

        if drafts:
            self._window.notices.post(
                "recovered",
                f"Noisebench kept {counted(len(drafts), 'unsaved measurement')} from earlier.",
                actions={"Restore": restore, "Discard": discard},
            )


def name_of(profile: Profile, detail: str = "") -> str:
    """A name for a profile that has no file yet."""
    name = f"{profile.created.astimezone():%H:%M} {profile.capture.source or 'Profile'}"
    return f"{name}, {detail}" if detail else name
