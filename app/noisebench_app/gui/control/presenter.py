"""What the window shows and allows, worked out from the state of the other controllers."""

import time
from collections import deque

from PySide6.QtCore import QObject

from noisebench.model.profile import Profile
from noisebench_app.gui.control.aiming import Aiming
from noisebench_app.gui.control.measuring import Measuring
from noisebench_app.gui.control.shelf import Shelf
from noisebench_app.gui.control.sources import Sources
from noisebench_app.gui.engine.feed import Feed
from noisebench_app.gui.views.steps import Step
from noisebench_app.gui.views.window import Window
from noisebench_app.gui.views.wording import counted, mismatch, plus_minus, progress

_RATES_PERIOD_S = 0.5
_RATES_SAMPLES = 5
_PLOTS_PERIOD_S = 0.9  # While measuring: a redraw takes its time from the previews.


class Presenter(QObject):
    def __init__(
        self, window: Window, sources: Sources, aiming: Aiming, measuring: Measuring, shelf: Shelf
    ) -> None:
        super().__init__()
        self._window, self._sources, self._aiming = window, sources, aiming
        self._measuring, self._shelf = measuring, shelf
        self._stale = True
        self._profile: Profile | None = None
        self._plots_due = 0.0
        self._overlays: dict[str, Profile] = {}
        self._counted: Feed | None = None
        self._counts: deque[tuple[float, int]] = deque(maxlen=_RATES_SAMPLES)
        for controller in (sources, aiming, measuring, shelf):
            controller.changed.connect(self._mark_stale)

    def tick(self) -> None:
        self._show_rates()
        if self._stale:
            self._stale = False
            self._enable_commands()
            self._show_steps()
            self._show_progress()
            self._show_findings()
            self._show_profile()
        self._show_plots()

    @property
    def _fresh(self) -> bool:
        """Whether the profile in use is the one just measured from the source as it is."""
        entry = self._shelf.current
        return bool(entry and entry is self._measuring.result and not self._measuring.job)

    def _mark_stale(self) -> None:
        self._stale = True

    def _enable_commands(self) -> None:
        do, state, job = self._window.commands, self._sources.state, self._measuring.job
        running = bool(job and self._measuring.accumulating and not job.backlog.closed)
        ready = self._sources.delivering and not job
        frames = bool(state and not (state.is_still or state.is_emva))
        live = bool(state and state.live)
        profile = bool(self._shelf.current)
        self._window.camera_page.controls.setEnabled(
            ready or (running and self._sources.delivering)
        )
        for enabled, actions in (
            (ready or running, [do.measure]),
            (running, [do.finish]),
            (job, [do.reset]),
            (ready and frames, [do.record]),
            (ready and frames and not live, [do.play]),
            (state and live and not self._sources.delivering, [do.reconnect]),
            (ready and state and state.controls, [do.lock]),
            (state, [do.find_chart, do.save_preview]),
            (ready and live and profile, [do.dark, do.flat]),
            (profile and not job, [do.dark_folder, do.flat_folder]),
            (ready and state and state.control("exposure"), [do.exposure_series]),
            (ready and state and state.control("gain"), [do.gain_series]),
            (any(entry.draft for entry in self._shelf.entries), [do.save_all]),
            (len(self._shelf.overlaid) > 1, [do.merge]),
            # While a job runs, the plots show its result and not the one that would be written.
            (profile and not job, [do.save, do.export, do.report, do.convert, do.check, do.remove]),
        ):
            for action in actions:
                action.setEnabled(bool(enabled))

    def _show_steps(self) -> None:
        state, job, entry = self._sources.state, self._measuring.job, self._shelf.current
        fresh = self._fresh
        reached: dict[Step, object] = {
            "Camera": self._sources.delivering,
            "Chart": self._aiming.chart,
            "Measure": fresh,
            "Inspect": fresh and entry and not entry.draft,
            "Export": fresh and entry and not entry.draft,
        }
        self._window.steps.show_done({step for step, done in reached.items() if done})
        if job and self._measuring.accumulating:
            paused = job.backlog.paused
            self._window.steps.show_next(
                "Resume" if paused else "Pause", "measure" if paused else None
            )
        else:
            verb = "Estimate" if state and state.is_still else "Measure"
            unsaved = entry and entry.draft and (fresh or not state)
            self._window.steps.show_next(verb, None if job else "export" if unsaved else "measure")
        self._window.measure_page.show_source(state, has_profile=bool(entry), busy=bool(job))

    def _show_progress(self) -> None:
        job, snapshot, state = self._measuring.job, self._measuring.snapshot, self._sources.state
        show, result = self._window.steps.show_progress, self._measuring.result
        if not (job and state):
            precision = result.profile.precision if result and self._fresh else None
            done = f"{plus_minus(precision)} in variance" if precision else ""
            show("Refused" if self._measuring.refusal else done)
            return
        title = "Paused" if job.backlog.paused else job.title
        if not self._sources.delivering:
            title = "Waiting for the camera"
        if not snapshot:
            show(f"{title}…", 0)
            return
        detail, share = progress(snapshot, state)
        plain = self._measuring.accumulating and title == job.title
        show(detail if plain else f"{title}: {detail}", share)

    def _show_findings(self) -> None:
        measuring, entry = self._measuring, self._shelf.current
        show = self._window.findings.show_findings
        if snapshot := measuring.snapshot:
            show(snapshot.findings, snapshot.refusal)
        elif measuring.refusal:
            show((), measuring.refusal)
        elif entry and not measuring.accumulating:
            show(entry.profile.findings, whose="" if entry is measuring.result else entry.name)
        else:
            show(None)

    def _show_profile(self) -> None:
        window, entry, state = self._window, self._shelf.current, self._sources.state
        provisional = self._measuring.provisional
        profile = provisional or (entry.profile if entry else None)
        job, snapshot = self._measuring.job, self._measuring.snapshot
        if profile is not self._profile:
            self._profile = profile
            window.inspect_page.show_summary(profile)
        # The previews do not go blank while a new run has no result yet.
        starting = job and not profile and not (snapshot and snapshot.refusal)
        if not starting:
            window.stage.set_profile(profile, provisional=bool(provisional))
        window.panel.set_title(
            "The measurement so far" if provisional else entry.name if entry else ""
        )
        overlays = {e.name: e.profile for e in self._shelf.overlaid if e.profile is not profile}
        if overlays != self._overlays:
            self._overlays = overlays
            window.panel.set_overlays(overlays)
        window.export_page.show_verdict(entry.verdict if entry and not provisional else None)
        earlier = window.stage.profile if starting or not job else None
        window.stage.set_notice(mismatch(state, earlier) if state and earlier else "")

    def _show_plots(self) -> None:
        panel, now = self._window.panel, time.monotonic()
        provisional = self._measuring.provisional
        if panel.subject.profile is not self._profile and (
            not provisional or now >= self._plots_due
        ):
            self._plots_due = now + _PLOTS_PERIOD_S if provisional else 0.0
            state = self._sources.state
            panel.set_profile(self._profile, in_turns=bool(state and state.live))

    def _show_rates(self) -> None:
        feed, now = self._sources.feed, time.monotonic()
        if feed is not self._counted:
            self._counted = feed
            self._counts.clear()
            self._window.rates.clear()
        if not feed or (self._counts and now < self._counts[-1][0] + _RATES_PERIOD_S):
            return
        self._counts.append((now, feed.frames))
        (start, first), job, picture = self._counts[0], self._measuring.job, self._sources.picture
        facts = []
        if picture:
            facts.append(f"{picture.pixels.shape[1]}×{picture.pixels.shape[0]}")
        if now > start and (feed.playing or job or (feed.state and feed.state.live)):
            facts.append(f"{(feed.frames - first) / (now - start):.0f} fps")
            facts.append(f"{feed.dropped + (job.backlog.dropped if job else 0):,} dropped")
        if snapshot := self._measuring.snapshot:
            facts.append(f"{counted(snapshot.frames, 'frame')} used of {snapshot.seen:,}")
        self._window.rates.setText("  ·  ".join(facts))
