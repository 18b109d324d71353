"""The steps that go past one measurement: dark frames, a flat field, series and merging."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from PySide6.QtCore import QObject

from noisebench.errors import NoisebenchError
from noisebench.model.profile import Profile
from noisebench.sources.base import Camera, Control, Source
from noisebench_app import dialogs
from noisebench_app.gui.control.aiming import Aiming
from noisebench_app.gui.control.background import Background
from noisebench_app.gui.control.measuring import Measuring
from noisebench_app.gui.control.shelf import Entry, Shelf, name_of
from noisebench_app.gui.control.sources import Sources
from noisebench_app.gui.engine.job import Job
from noisebench_app.gui.engine.state import Request
from noisebench_app.gui.views.window import Window

_MAX_STEPS = 32


@dataclass(frozen=True)
class _SensorStep:
    frames: str
    instruction: str
    afterward: str
    demo_fault: str
    """What plays the technician's part on the demo bench."""

    def add(self, profile: Profile, source: Source) -> Profile:
        from noisebench.measure.sensor import add_dark, add_flat

        return (add_dark if self is _DARK else add_flat)(profile, source)


_DARK = _SensorStep(
    "dark frames",
    "Cap the lens so that no light gets in. Leave exposure and gain as they are.",
    "You can uncap the lens.",
    "lens cap",
)
_FLAT = _SensorStep(
    "flat frames",
    "Fill the view with an even, defocused light at about half of white. Leave the gain as it is.",
    "",
    "flat field",
)


class Guided(QObject):
    def __init__(
        self,
        window: Window,
        background: Background,
        sources: Sources,
        aiming: Aiming,
        measuring: Measuring,
        shelf: Shelf,
    ) -> None:
        super().__init__()
        self._window, self._background, self._aiming = window, background, aiming
        self._sources, self._measuring, self._shelf = sources, measuring, shelf
        commands = window.commands
        commands.dark.triggered.connect(lambda: self._instruct(_DARK))
        commands.flat.triggered.connect(lambda: self._instruct(_FLAT))
        commands.dark_folder.triggered.connect(lambda: self._ask_for_folder(_DARK))
        commands.flat_folder.triggered.connect(lambda: self._ask_for_folder(_FLAT))
        commands.exposure_series.triggered.connect(lambda: self._ask_for_series("exposure"))
        commands.gain_series.triggered.connect(lambda: self._ask_for_series("gain"))
        commands.merge.triggered.connect(lambda: self._merge(shelf.overlaid))

    def _instruct(self, step: _SensorStep) -> None:
        demo = self._sources.state and self._sources.state.faults is not None
        self._window.notices.post(
            "guide",
            step.instruction + (" The demo bench does this for you." if demo else ""),
            actions={f"Take {step.frames}": partial(self._take, step)},
            focus=True,
        )

    def _take(self, step: _SensorStep) -> None:
        if not (entry := self._shelf.current):
            return

        def work(job: Job) -> Profile:
            with job.staging(step.demo_fault), job.tap() as tap:
                return step.add(profile, tap)

        def done(result: Profile) -> None:
            self._extend(entry, step, result, step.afterward)

        profile = entry.profile
        self._window.stage.setFocus()
        self._measuring.launch(f"Taking {step.frames}", work, done, extends=True)

    def _ask_for_folder(self, step: _SensorStep) -> None:
        def read(entry: Entry, folder: str) -> None:
            feed, profile = self._sources.feed, entry.profile
            request = replace(feed.request, address=folder) if feed else Request(folder)

            def work() -> Profile:
                with request.open() as source:
                    return step.add(profile, source)

            self._window.notices.post("guide", f"Reading the {step.frames}…")
            self._background.run(
                work,
                partial(self._extend, entry, step),
                partial(self._background.report, key="guide"),
            )

        if entry := self._shelf.current:
            dialogs.open_folder(
                self._window, f"Add a folder of {step.frames}", partial(read, entry)
            )

    def _extend(self, entry: Entry, step: _SensorStep, profile: Profile, advice: str = "") -> None:
        self._shelf.update(entry, profile)
        self._window.panel.details.setCurrentWidget(self._window.panel.figures)
        self._window.notices.post("guide", f"The {step.frames} were added. {advice}", "good")

    def _ask_for_series(self, name: Literal["exposure", "gain"]) -> None:
        def start(control: Control, typed: str) -> None:
            try:
                self._run_series(control, _numbers(typed) if typed.strip() else None)
            except NoisebenchError as error:
                self._background.report(error, "guide")

        if control := self._sources.state and self._sources.state.control(name):
            unit = f", in {control.unit}" if control.unit else ""
            dialogs.ask_text(
                self._window,
                f"{name.capitalize()} series",
                f"The {name}s to measure{unit}, with spaces between them.\n"
                "Leave this empty to have them chosen for you.",
                partial(start, control),
            )

    def _run_series(self, control: Control, values: list[float] | None) -> None:
        entries: list[Entry] = []
        chart, labels = self._aiming.placed, self._shelf.next_labels

        def keep(profile: Profile) -> None:
            value = profile.capture.settings[control.name]
            detail = f"{value:g} {control.unit}".strip()
            entry = self._measuring.shelve(profile.replace(labels=labels), detail)
            entry.overlaid = True
            entries.append(entry)
            self._shelf.refresh()

        def work(job: Job) -> None:
            from noisebench.measure.series import exposure_series, gain_series

            series = gain_series if control.name == "gain" else exposure_series
            with job.tap() as camera:
                assert isinstance(camera, Camera)
                for profile in series(camera, values, chart=chart, progress=job.snapshots.put):
                    self._background.post(partial(keep, profile))

        def done(_: None) -> None:
            self._window.steps.select("Inspect")
            if control.name == "exposure" and len(entries) > 1:
                self._merge(entries)

        self._measuring.launch(f"{control.name.capitalize()} series", work, done)

    def _merge(self, entries: list[Entry]) -> None:
        def work() -> Profile:
            from noisebench.measure.merge import merge

            return merge(profiles)

        def keep(profile: Profile) -> None:
            for entry in entries:
                entry.overlaid = False
            shown = min(entries, key=_misexposure)
            merged = Entry(name_of(profile, "merged"), profile, shown.picture, shown.chart)
            if self._measuring.result in entries:
                self._measuring.result = merged
            self._shelf.add_measured(merged)

        profiles = [entry.profile for entry in entries]
        self._background.run(work, keep)


def _misexposure(entry: Entry) -> float:
    """How far its picture lies from mid-gray."""
    return abs(float(entry.picture.pixels.mean()) - 128) if entry.picture else math.inf


def _numbers(typed: str) -> list[float]:
    try:
        values = [float(word.rstrip(",;").replace(",", ".")) for word in typed.split()]
    except ValueError:
        values = []
    if not (2 <= len(values) <= _MAX_STEPS and all(map(math.isfinite, values))):
        raise NoisebenchError(
            f"{typed!r} is not a series. Give 2 to {_MAX_STEPS} numbers with spaces between them."
        )
    return values
