"""One measurement: frames go in, and snapshots and a Profile come out."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from noisebench.chart import Chart, find_chart, follow_chart
from noisebench.errors import MeasurementError
from noisebench.image.arrays import FloatArray, Image, as_image
from noisebench.image.channels import channel_names
from noisebench.image.encoding import Encoding
from noisebench.measure.accumulate.view import View
from noisebench.measure.blas import one_blas_thread
from noisebench.measure.guards.pixels import Pixels
from noisebench.measure.guards.tally import Tally
from noisebench.measure.guards.watch import MAX_SHAKE, Change
from noisebench.measure.result import build_profile
from noisebench.measure.sensor import with_sensor_figures
from noisebench.measure.spatial import measure_spatial
from noisebench.model.capture import Capture
from noisebench.model.findings import Finding
from noisebench.model.profile import Profile
from noisebench.sources.base import Source

TARGET_PRECISION = 0.01
"""A live run may stop once the variance is known to ±1% (95%)..."""
LEAST_LIVE_FRAMES = 32
"""...but not before the guards have had this many frames in which to see a fault."""

_SETTLING = 3  # Frames that must agree on a new position.
_PATIENCE = 30  # Frames after which whatever entered the view is part of the scene.
_LEAST_VIEW = 6  # A position that was held for fewer frames is not trusted.
_SMALL_SHARE = 0.06  # Of the tiles.
_KEPT_VIEWS = 4
_GAP = 1000  # Frames after which no denoiser remembers anything.


@dataclass(frozen=True)
class Snapshot:
    """A measurement so far."""

    frames: int
    """Frames in use."""
    seen: int
    """Frames that arrived."""
    chart: Chart | None
    profile: Profile | None = None
    """Provisional: it lacks the spatial figures."""
    findings: tuple[Finding, ...] = ()
    refusal: str | None = None
    """Why there is no profile, once there are frames enough to expect one."""
    precision: float | None = None
    enough: bool = False
    """A live run may stop."""


class Calibration:
    """Measures a camera's temporal noise from frames of a static scene, in constant memory.

    With no `chart`, one is searched for in the first frame. Failing that, the scene serves.
    """

    def __init__(
        self,
        encoding: Encoding = Encoding(),  # noqa: B008 (immutable)
        *,
        chart: Chart | None = None,
        capture: Capture = Capture(),  # noqa: B008 (immutable)
    ) -> None:
        self._encoding, self._chart, self._capture = encoding, chart, capture
        self._chart_was_given = chart is not None
        self._view: View | None = None
        self._previous: View | None = None  # An earlier view, in case the last is too short.
        self._paused: View | None = None  # A view that something covered. It may come back.
        self._earlier: list[Pixels] = []
        self._tally = Tally()
        self._changes: list[Change] = []  # Of the frames left out since the last one in use.
        self._retries = 0  # Views in a row that the scene did not hold still for.
        self._time = 0

    @classmethod
    def of(cls, source: Source, *, chart: Chart | None = None) -> Self:
        """A measurement of `source` as it is set now."""
        return cls(source.encoding, chart=chart, capture=source.capture())

    def add(self, frame: Image) -> None:
        """Take in the next frame. The caller may reuse its memory afterwards."""
        frame = as_image(frame)
        view = self._view or self._first_view(frame)
        _refuse_other_format(frame, view.whole_frames[0], self._tally.seen + 1)
        sample = view.tiles.sample(frame)
        if not self._tally.is_new(sample):
            return
        self._time += 1
        if self._longest(view) is not view and self._resume(frame):
            return
        change = view.watch.inspect(frame, sample) if view.frames else None
        # Leaving frames out cannot help against a small thing that never holds still.
        is_restless = view.frames < 2 or view.watch.ignored.any()
        if change is None or (is_restless and view.watch.ignore(change.tiles, most=_SMALL_SHARE)):
            self._changes.clear()
            view.add(frame, sample, self._time)
            if view.frames >= _PATIENCE:
                self._paused = None
        elif self._longest(view) is not view or not self._resume(frame):
            self._leave_out(view, frame, change)

    def interrupt(self) -> None:
        """Say that frames were skipped, as in a pause, so the next does not follow the last."""
        self._time += _GAP

    @one_blas_thread
    def snapshot(self, *, dropped: int = 0) -> Snapshot:
        """The state so far. It never raises, and changes nothing."""
        frames, seen, chart = self._frames, self._tally.seen, self._chart
        try:
            profile = self._measure(dropped, thorough=False)
        except MeasurementError as error:
            findings = tuple(self._tally.findings(self._held))
            return Snapshot(frames, seen, chart, None, findings, str(error) if seen > 1 else None)
        precision = profile.precision
        enough = frames >= LEAST_LIVE_FRAMES and (precision or 0) <= TARGET_PRECISION
        return Snapshot(frames, seen, chart, profile, profile.findings, None, precision, enough)

    @one_blas_thread
    def profile(self, *, dropped: int = 0) -> Profile:
        """The full result, or a `MeasurementError` that says why none can be trusted."""
        profile = self._measure(dropped, thorough=True)
        view = self._trusted_view()
        if self._previous and len(self._previous.whole_frames) > len(view.whole_frames):
            view = self._previous
        spatial = measure_spatial(view.whole_frames, profile, view.chart)
        return with_sensor_figures(profile.replace(spatial=spatial))

    @property
    def _held(self) -> int:
        """Frames of the view that is not yet among the earlier ones."""
        return self._longest(self._view).frames if self._view else 0

    @property
    def _frames(self) -> int:
        return self._held + sum(view.sums.frames for view in self._earlier)

    def _longest(self, view: View) -> View:
        """The current `view`, or the paused one if that has more frames."""
        return self._paused if self._paused and self._paused.frames > view.frames else view

    def _first_view(self, frame: Image) -> View:
        channel_names(frame, self._encoding.bayer)
        self._encoding.refuse_contradiction(frame)
        if frame.dtype == np.uint8 and self._encoding.white_level is None:
            self._encoding = self._encoding.override(white_level=255)
        self._chart = self._chart or find_chart(frame, bayer=self._encoding.bayer)
        self._view = View(frame, self._encoding, self._chart, lossy=bool(self._capture.compression))
        return self._view

    def _resume(self, frame: Image) -> bool:
        """Go back to the paused view if `frame` shows it: the hand has left."""
        view = self._paused
        if view is None or view.watch.inspect(frame, sample := view.tiles.sample(frame)):
            return False
        self._view, self._chart, self._paused, self._retries = view, view.chart, None, 0
        self._changes.clear()
        self._tally.remember(sample)
        view.add(frame, sample, self._time)
        return True

    def _leave_out(self, view: View, frame: Image, change: Change) -> None:
        """Count a frame that shows something else, and start anew if that has come to stay."""
        self._changes = [*self._changes[-_PATIENCE:], change]
        if change.shift is not None:
            self._tally.count_move(change.distance)
            shifts = [c.shift for c in self._changes[-_SETTLING:] if c.shift is not None]
            if len(shifts) == _SETTLING and np.ptp(shifts, axis=0).max() < MAX_SHAKE:
                is_jolt = view.frames >= _LEAST_VIEW and change.distance > 2 * MAX_SHAKE
                self._tally.count_new_position(is_jolt=is_jolt)
                self._start_anew(view, frame, change.shift)
        elif len(self._changes) >= np.clip(view.frames // 2, _SETTLING, _PATIENCE):
            restless = np.any([change.tiles for change in self._changes], axis=0)
            # If starting anew does not help either, measure around whatever keeps moving.
            if self._retries >= 3 and view.frames < _LEAST_VIEW and view.watch.ignore(restless):
                self._changes.clear()
            else:
                self._start_anew(view, frame, None)

    def _start_anew(self, old: View, frame: Image, shift: FloatArray | None) -> None:
        # If the scene changed early on, the first frames may be the ones that held the hand.
        if old.frames >= (_PATIENCE if shift is None else _LEAST_VIEW):
            self._previous = old
            self._tally.retired += old.frames
            self._earlier.append(old.pixels(thorough=False))
            self._earlier.sort(key=lambda view: -view.sums.frames)
            del self._earlier[_KEPT_VIEWS:]
        elif shift is not None:
            self._tally.moved += old.frames
        elif old.frames >= _LEAST_VIEW:
            self._paused = self._longest(old)
        self._retries = self._retries + 1 if old.frames < _LEAST_VIEW else 0
        if shift is not None or not self._chart_was_given:
            self._chart = self._chart_in(frame, shift)
        self._view = View(frame, self._encoding, self._chart, lossy=bool(self._capture.compression))
        self._changes.clear()
        sample = self._view.tiles.sample(frame)
        self._tally.remember(sample)
        self._view.add(frame, sample, self._time)

    def _chart_in(self, frame: Image, shift: FloatArray | None) -> Chart | None:
        expected = self._chart
        if expected is not None and shift is not None:
            expected = replace(expected, centers=expected.centers + shift)
        return follow_chart(frame, expected, bayer=self._encoding.bayer) or expected

    def _measure(self, dropped: int, *, thorough: bool) -> Profile:
        view = self._trusted_view()
        views = list(self._earlier)
        if view.frames >= (_LEAST_VIEW if views else 2):
            views.append(view.pixels(thorough=thorough and not views))
        frames = sum(pixels.sums.frames for pixels in views)
        capture = self._capture.replace(
            size=view.whole_frames[0].shape[1::-1],
            frames=frames,
            rejected=self._tally.seen - frames,
            dropped=dropped,
        )
        findings = self._tally.findings(view.frames, max(pixels.restless for pixels in views))
        return build_profile(views, view, self._encoding, capture, findings)

    def _trusted_view(self) -> View:
        """The view to measure, unless what became of the frames rules a result out."""
        view, tally = self._view and self._longest(self._view), self._tally
        if view is None or tally.seen < 2:
            raise MeasurementError(
                f"Temporal noise needs at least two frames, and {tally.seen} came. Give more "
                "frames of the same scene, or use `estimate` for a single image."
            )
        if tally.distinct < 2:
            if view.whole_frames[0].min() >= view.range.white:
                raise MeasurementError(
                    "The picture is blown out: every pixel is clipped at white. "
                    "Shorten the exposure and measure again."
                )
            raise MeasurementError(
                f"All {tally.seen} frames are identical, so they show no noise: the source is "
                "frozen, or one image was copied. Capture each frame afresh."
            )
        tally.refuse_motion(self._frames)
        return view


def _refuse_other_format(frame: Image, first: Image, number: int) -> None:
    def format_of(image: Image) -> str:
        color = "RGB" if image.ndim == 3 else "single-channel"
        return f"{image.shape[1]}×{image.shape[0]} {color} {image.dtype}"

    if (frame.shape, frame.dtype) != (first.shape, first.dtype):
        raise MeasurementError(
            f"The frames have mixed sizes or formats: the first is {format_of(first)}, but number "
            f"{number} is {format_of(frame)}. Measure frames of one size and format at a time."
        )
