"""The one job that may run at a time: starting, pausing and ending it, and keeping its result."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Signal

from noisebench.chart.layout import Chart
from noisebench.errors import MeasurementError, NoisebenchError
from noisebench.image.encoding import Picture
from noisebench.model.profile import Profile
from noisebench.sources import EmvaSource
from noisebench_app import dialogs
from noisebench_app.gui.control.aiming import Aiming
from noisebench_app.gui.control.autosave import UNFINISHED, Autosave
from noisebench_app.gui.control.background import Background
from noisebench_app.gui.control.shelf import Entry, Shelf, name_of
from noisebench_app.gui.control.sources import Sources
from noisebench_app.gui.engine.job import Job
from noisebench_app.gui.engine.state import SourceState
from noisebench_app.gui.engine.thumbnail import thumbnail
from noisebench_app.gui.views.window import Window

if TYPE_CHECKING:
    from noisebench.measure.calibration import Snapshot

Result = TypeVar("Result")

_AUTOSAVE_PERIOD_S = 2.0


class Measuring(QObject):
    changed = Signal()

    def __init__(
        self,
        window: Window,
        background: Background,
        sources: Sources,
        aiming: Aiming,
        shelf: Shelf,
        autosave: Autosave,
    ) -> None:
        super().__init__()
        self._window, self._background, self._autosave = window, background, autosave
        self._sources, self._aiming, self._shelf = sources, aiming, shelf
        self.job: Job | None = None
        self.snapshot: Snapshot | None = None
        self.refusal: str | None = None
        """Why the last measurement gave no result."""
        self.result: Entry | None = None
        """The last profile that was measured from the source as it is now."""
        self.accumulating = False
        """Whether the job is a plain measurement, which can be paused and finished early."""
        self._set_aside: Entry | None = None
        self._recording: Path | None = None
        self._restart = False
        self._draft = autosave.new_path(unfinished=True)
        self._autosaved = 0.0

        commands = window.commands
        commands.measure.triggered.connect(self._measure_or_pause)
        commands.finish.triggered.connect(self._finish)
        commands.reset.triggered.connect(self._reset)
        commands.record.triggered.connect(self._ask_where_to_record)
        shelf.selected.connect(self._forget_refusal)
        sources.leaving.connect(self.leave)
        sources.adjusting.connect(self._interrupt)
        sources.adjusted.connect(self._start_over)
        aiming.overruled.connect(self._interrupt)
        aiming.overruled.connect(self._start_over)

    @property
    def provisional(self) -> Profile | None:
        """The result so far, unless it cannot be trusted."""
        return self.snapshot.profile if self.snapshot and not self.snapshot.refusal else None

    def start(self, record: Path | None = None) -> None:
        state, picture, feed = self._sources.state, self._sources.picture, self._sources.feed
        if not (state and picture and feed):
            return
        if state.is_still:
            self.launch(
                "Estimating the noise", lambda _: _estimate(picture, state), self._keep_estimate
            )
        elif state.is_emva:
            self.launch("Reading the EMVA set", lambda _: feed.call(_emva).result(), self._keep)
        else:
            chart = self._aiming.placed
            self.launch("Measuring", lambda job: job.measure(chart, record), self._keep)
            self.accumulating, self._recording = True, record
        self.changed.emit()

    def launch(
        self,
        title: str,
        work: Callable[[Job], Result],
        then: Callable[[Result], object],
        *,
        extends: bool = False,
    ) -> None:
        """Run `work` on another thread, and give `then` its result unless it was cancelled.

        Unless the work `extends` the profile in use, that is set aside: if the work fails, an
        earlier camera's figures must not be read, or exported, as this one's.
        """

        def finished(result: Result) -> None:
            if self.job is job:
                then(result)
                self._end()

        def failed(error: BaseException) -> None:
            if self.job is job:
                self._fail(error, extends)

        if not self._sources.feed:
            return
        self._end()
        self.job = job = Job(title, self._sources.feed)
        self.refusal = None
        if not extends:
            self._set_aside, self.result = self._shelf.current or self._set_aside, None
            self._shelf.select(None)
        self._window.notices.dismiss("measurement", "offer", "guide", "saved", "error")
        self._background.run_job(partial(work, job), finished, failed)
        self.changed.emit()

    def tick(self) -> None:
        if not (self.job and (snapshot := self.job.snapshots.take())):
            return
        self.snapshot = snapshot
        if snapshot.frames:
            self._aiming.adopt(snapshot.chart)
        if self.provisional and time.monotonic() > self._autosaved + _AUTOSAVE_PERIOD_S:
            self._autosaved = time.monotonic()
            profile = self.provisional.replace(labels=self._shelf.next_labels)
            # The shelf warns if the finished profile cannot be autosaved either.
            self._background.write(
                partial(self._autosave.save, profile, self._draft), failed=lambda _: None
            )
        elif self._autosaved and not self.provisional:
            self._discard_draft()
        self.changed.emit()

    def shelve(self, profile: Profile, detail: str = "") -> Entry:
        """Keep a new profile, with a picture of the bench for its report."""

        def illustrate(shrunk: tuple[Picture, Chart | None]) -> None:
            entry.picture, entry.chart = shrunk

        entry = self.result = Entry(name_of(profile, detail), profile)
        self._shelf.add_measured(entry, unfinished=detail == UNFINISHED)
        if self.job:  # A series goes on, but what it reported so far was of this profile.
            self.job.snapshots.take()
            self.snapshot = None
            self._discard_draft()
        if (picture := self._sources.picture) and profile.method != "emva":
            chart = self._aiming.chart if profile.patches else None
            self._background.write(partial(thumbnail, picture, chart), illustrate)
        return entry

    def leave(self) -> None:
        """The source is closing: keep what has been measured so far."""
        self._keep_unfinished()
        self.result = self.refusal = None
        self._window.notices.dismiss("measurement", "offer", "guide")
        self._end()

    def _measure_or_pause(self) -> None:
        if self.job:
            self.job.backlog.paused = not self.job.backlog.paused
            self.changed.emit()
        else:
            self.start()
            self._window.steps.select("Measure")

    def _ask_where_to_record(self) -> None:
        title, name = "Name a new folder for the frames", time.strftime("frames-%Y%m%d-%H%M%S")
        self._window.steps.select("Measure")
        dialogs.save_file(self._window, title, name, {"Folder (*)": ""}, self.start)

    def _finish(self) -> None:
        if self.job:
            self.job.backlog.close()
            self.changed.emit()

    def _reset(self) -> None:
        self._say_where_the_frames_are()
        self._end()
        if not self._shelf.current and self._set_aside in self._shelf.entries:
            self._shelf.select(self._set_aside)

    def _forget_refusal(self) -> None:
        if self._shelf.current:
            self.refusal = None

    def _keep(self, profile: Profile) -> None:
        self.shelve(profile)
        self._say_where_the_frames_are()
        if self._window.steps.current == "Measure":
            self._window.steps.select("Inspect")

    def _keep_estimate(self, profile: Profile) -> None:
        self._keep(profile)
        if profile.method == "ideal":
            self._window.notices.post(
                "measurement",
                "This image shows no noise, so its profile allows for rounding alone.",
            )

    def _keep_unfinished(self) -> None:
        if self.provisional:
            self.shelve(self.provisional, UNFINISHED)

    def _fail(self, error: BaseException, extends: bool) -> None:
        live = self._sources.state and self._sources.state.live
        if not isinstance(error, MeasurementError if live else NoisebenchError):
            self._keep_unfinished()
        if isinstance(error, MeasurementError) and not extends:
            self.refusal = str(error)
        self._sources.refuse(error, "measurement")
        self._end()

    def _interrupt(self) -> None:
        """Statistics from before a change do not mix with those from after it."""
        self._restart = self.accumulating
        self.result = self.refusal = None
        if self.job and (self._recording or not self.accumulating):
            stopped = "The recording" if self._recording else self.job.title
            self._window.notices.post(
                "stopped", f"{stopped} was stopped by this change.", "warning"
            )
        self._end()

    def _start_over(self) -> None:
        if self._restart:
            self.start()

    def _say_where_the_frames_are(self) -> None:
        if self._recording:
            self._window.notices.post("saved", f"The frames are in {self._recording}.", "good")

    def _end(self) -> None:
        if self.job:
            self.job.cancel()
            self._discard_draft()
        self.job, self.snapshot, self._recording, self.accumulating = None, None, None, False
        self.changed.emit()

    def _discard_draft(self) -> None:
        self._autosaved = 0.0
        self._background.write(partial(self._autosave.discard, self._draft))


def _estimate(picture: Picture, state: SourceState) -> Profile:
    from noisebench.measure.single import NoNoiseError, estimate, noiseless

    try:
        profile = estimate(picture)
    except NoNoiseError:
        profile = noiseless(picture)
    capture = profile.capture.replace(source=state.name, settings=state.settings, units=state.units)
    return profile.replace(capture=capture)


def _emva(source: EmvaSource) -> Profile:
    from noisebench.measure.sensor import calibrate_emva

    return calibrate_emva(source)
