"""Profiles into and out of files: open, save, export, report and check."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, count
from pathlib import Path

from PySide6.QtCore import QObject

from noisebench.errors import NoisebenchError
from noisebench.export import FORMATS, export
from noisebench.export.check import Verdict, check_limits, check_reference
from noisebench.model.profile import Profile
from noisebench_app import dialogs
from noisebench_app.gui.control.background import Background
from noisebench_app.gui.control.shelf import Entry, Shelf
from noisebench_app.gui.control.sources import Sources
from noisebench_app.gui.views.window import Window
from noisebench_app.gui.views.wording import counted

_PROFILE = {dialogs.PROFILES: ".json"}
_REPORT = {"PDF report (*.pdf)": ".pdf"}
_OTHERS = {
    "Patch table (*.csv)": ".csv",
    "OpenCV YAML (*.yml *.yaml)": ".yml",
    "DNG noise profile (*.dng)": ".dng",
}
_IMAGES = {"PNG image (*.png)": ".png", "TIFF image (*.tif *.tiff)": ".tif"}


class Handover(QObject):
    def __init__(
        self, window: Window, background: Background, sources: Sources, shelf: Shelf
    ) -> None:
        super().__init__()
        self._window, self._background = window, background
        self._sources, self._shelf = sources, shelf
        commands = window.commands
        commands.open_profile.triggered.connect(
            lambda: dialogs.open_files(
                window, "Open profiles", dialogs.PROFILES, self.open, many=True
            )
        )
        commands.save.triggered.connect(lambda: self._ask("Save the profile", _PROFILE))
        commands.save_all.triggered.connect(
            lambda: dialogs.open_folder(window, "Save the profiles into", self._save_all)
        )
        commands.export.triggered.connect(lambda: self._ask("Export", _PROFILE | _REPORT | _OTHERS))
        commands.report.triggered.connect(lambda: self._ask("Write a report", _REPORT))
        commands.convert.triggered.connect(lambda: self._ask("Export", _OTHERS))
        commands.check.triggered.connect(self._ask_for_reference)
        commands.save_preview.triggered.connect(
            lambda: dialogs.save_file(
                window, "Save the preview", "preview", _IMAGES, self._save_preview
            )
        )
        window.stage.saved.connect(self._say_saved)
        window.stage.failed.connect(lambda message: window.notices.post("saved", message, "error"))

    def open(self, address: str) -> None:
        def opened(profile: Profile) -> None:
            self._window.notices.dismiss("profile")
            self._sources.remember(str(path))
            self._shelf.add(Entry(path.stem, profile, path=path))
            self._window.steps.select("Inspect")

        path = Path(address).absolute()
        failed = partial(self._background.report, key="profile")
        self._background.write(partial(Profile.load, path), opened, failed)

    def _ask(self, title: str, kinds: Mapping[str, str]) -> None:
        if entry := self._shelf.current:
            self._window.steps.select("Export")
            stem = str(entry.path.with_suffix("")) if entry.path else _new_stem(entry.profile)
            dialogs.save_file(self._window, title, stem, kinds, partial(self._write, entry))

    def _write(self, entry: Entry, path: Path) -> None:
        self._shelf.flush()
        profile = entry.profile

        def save() -> None:
            self._save(entry, profile, path)
            self._background.post(partial(self._sources.remember, str(path)))

        def report() -> None:
            from noisebench_app.report import write_report

            write_report(
                profile, path, picture=entry.picture, chart=entry.chart, verdict=entry.verdict
            )

        writers: dict[str, Callable[[], None]] = {".json": save, ".pdf": report}
        writers |= {f".{name}": partial(export, profile, path) for name in FORMATS}
        if not (write := writers.get(path.suffix.lower())):
            message = f"{path.name} was not written. End its name with one of {', '.join(writers)}."
            self._window.notices.post("saved", message, "error")
            return
        self._window.notices.post("saved", f"Writing {path}…")
        self._unless_source(path, write, lambda: self._say_saved(path))

    def _save_all(self, folder: str) -> None:
        def work() -> None:
            for entry, profile in unsaved:
                stem = _new_stem(profile)
                names = chain([stem], (f"{stem}-{copy}" for copy in count(2)))
                paths = (Path(folder, f"{name}.json") for name in names)
                self._save(
                    entry, profile, next(path for path in paths if not os.path.lexists(path))
                )

        self._shelf.flush()
        unsaved = [(entry, entry.profile) for entry in self._shelf.entries if entry.draft]
        self._background.write(
            work,
            lambda _: self._say_saved(f"{counted(len(unsaved), 'profile')} in {folder}"),
            partial(self._background.report, key="saved"),
        )

    def _save(self, entry: Entry, profile: Profile, path: Path) -> None:
        """On the writer's thread."""
        profile.save(path)
        self._background.post(partial(self._shelf.mark_saved, entry, profile, path))

    def _save_preview(self, path: Path) -> None:
        self._unless_source(path, lambda: None, lambda: self._window.stage.save_preview(path))

    def _unless_source(
        self, path: Path, write: Callable[[], None], then: Callable[[], None]
    ) -> None:
        """Call `write` in the background and `then` after it, if `path` is no input."""
        feed, state = self._sources.feed, self._sources.state
        inputs = [feed.request.path, *state.files] if feed and state and feed.request.path else []

        def work() -> None:
            if path.exists() and any(file.exists() and path.samefile(file) for file in inputs):
                raise NoisebenchError(
                    f"{path} belongs to the open source, so it was not overwritten. "
                    "Choose another name."
                )
            write()

        self._background.write(
            work, lambda _: then(), partial(self._background.report, key="saved")
        )

    def _say_saved(self, path: Path | str) -> None:
        self._window.notices.post("saved", f"Saved {path}", "good")

    def _ask_for_reference(self) -> None:
        if entry := self._shelf.current:
            kinds = "Golden profiles and limits (*.json *.toml)"
            dialogs.open_files(self._window, "Check against", kinds, partial(self._check, entry))

    def _check(self, entry: Entry, reference: str) -> None:
        def work() -> Verdict:
            if reference.lower().endswith(".json"):
                verdict = check_reference(profile, Profile.load(reference))
            else:
                verdict = check_limits(profile, reference)
            return replace(verdict, against=f"{verdict.against} ({Path(reference).name})")

        def judged(verdict: Verdict | None) -> None:
            entry.verdict = verdict
            self._shelf.refresh()
            self._window.steps.select("Export")

        profile = entry.profile
        judged(None)
        self._window.notices.dismiss("check")
        self._background.run(work, judged, partial(self._background.report, key="check"))


def _new_stem(profile: Profile) -> str:
    """A file name to propose, without its suffix."""
    labels = profile.labels
    camera = labels.camera or profile.capture.source or "profile"
    gain = profile.capture.settings.get("gain")
    setting = f"gain{gain:g}" if isinstance(gain, float) else ""
    words = (
        f"{camera} {labels.serial_number} {setting} {profile.created.astimezone():%Y%m%d %H%M%S}"
    )
    return "-".join(re.findall(r"\w+", words))[-100:]
