"""Measure a source from its first frame to a finished Profile."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import islice
from numbers import Integral
from os import PathLike

import numpy as np

from noisebench.chart import Chart
from noisebench.errors import MeasurementError, NoisebenchError, SourceLostError
from noisebench.files import StrPath
from noisebench.image.arrays import Image
from noisebench.image.encoding import Encoding
from noisebench.measure import sensor
from noisebench.measure.calibration import LEAST_LIVE_FRAMES, Calibration, Snapshot
from noisebench.measure.guards.findings import finding
from noisebench.model.capture import Capture
from noisebench.model.profile import Profile
from noisebench.sources import EmvaSource, Recorder
from noisebench.sources.base import Camera, Source

MOST_LIVE_FRAMES = 300

_CHECK_EVERY = 16  # Frames. By count, not by time, so that a seeded run stops at the same frame.
_FIRST_PROGRESS = 0.25  # Seconds.
_PROGRESS_PERIOD = 0.6  # Just over `_CHECK_EVERY` at 30 fps, so that one snapshot serves both.
_LEAST_BEFORE_LOSS = 8  # Frames.


def calibrate(
    frames: Iterable[Image],
    *,
    count: int | None = None,
    chart: Chart | None = None,
    bayer: str | None = None,
    white_level: float | None = None,
    black_level: float | None = None,
    dark: Iterable[Image] | None = None,
    flat: Iterable[Image] | None = None,
    record: StrPath | None = None,
    progress: Callable[[Snapshot], None] | None = None,
) -> Profile:
    """The temporal noise of the camera that took `frames` of a static scene.

    A finite source is used to its end, and a live one until the variance is known to ±1% or for
    300 frames; `count` sets the number of frames instead. The chart is used if there is one.
    `dark` frames (lens capped) and `flat` ones (even light) add the sensor's figures. `record`
    names a new folder for a source's frames, which replays to the same profile. `progress` is
    called about twice a second. What cannot be trusted raises a `MeasurementError`.

    >>> scene = np.linspace(100, 3000, 128) * np.ones((128, 1))
    >>> frames = np.random.default_rng(0).poisson(scene, (16, 128, 128))
    >>> round(calibrate(frames).noise[0].slope, 1)
    1.0
    """
    _check_arguments(frames, count, chart)
    source = frames if isinstance(frames, Source) else None
    if record is not None and (source is None or isinstance(source, EmvaSource)):
        raise NoisebenchError(
            "Only a camera, stream, video or folder can be recorded. Leave out `record`."
        )
    if isinstance(source, EmvaSource):
        profile = sensor.calibrate_emva(
            source, bayer=bayer, black_level=black_level, white_level=white_level
        )
    else:
        if isinstance(source, Camera):
            source.lock()
        encoding, capture = (
            (Encoding(), Capture()) if source is None else (source.encoding, source.capture())
        )
        encoding = encoding.override(bayer, black_level, white_level)
        calibration = Calibration(encoding, chart=chart, capture=capture)
        with ExitStack() as stack:
            if record is not None and source is not None:
                frames = _recorded(source, stack.enter_context(Recorder(record, source, encoding)))
            profile = _run(calibration, frames, source, count, progress)
    if dark is not None:
        profile = sensor.add_dark(profile, dark)
    return profile if flat is None else sensor.add_flat(profile, flat)


def _recorded(frames: Iterable[Image], recorder: Recorder) -> Iterator[Image]:
    for frame in frames:
        recorder.add(frame)
        yield frame


def _run(
    calibration: Calibration,
    frames: Iterable[Image],
    source: Source | None,
    count: int | None,
    progress: Callable[[Snapshot], None] | None,
) -> Profile:
    is_live = source is not None and source.live
    is_open_ended = is_live and count is None
    lost_earlier = source.dropped if source is not None and is_live else 0

    def dropped() -> int:
        return 0 if source is None else max(source.dropped - lost_earlier, 0)

    due, seen = time.monotonic(), 0
    try:
        for seen, frame in enumerate(
            islice(frames, MOST_LIVE_FRAMES if is_open_ended else count), 1
        ):
            if source is not None and source.after_gap:
                calibration.interrupt()
            calibration.add(frame)
            may_stop = is_open_ended and seen >= LEAST_LIVE_FRAMES and seen % _CHECK_EVERY == 0
            if may_stop or (progress and time.monotonic() >= due):
                snapshot = calibration.snapshot(dropped=dropped())
                if progress:
                    progress(snapshot)
                if may_stop and snapshot.enough:
                    break
                due = time.monotonic() + (_PROGRESS_PERIOD if seen > 1 else _FIRST_PROGRESS)
    except SourceLostError:
        if seen < _LEAST_BEFORE_LOSS:
            raise
        message = f"The source was lost after {seen} frames. The profile rests on those."
        return _warned(calibration.profile(dropped=dropped()), "source lost", seen, message)
    profile = calibration.profile(dropped=dropped())
    if is_open_ended and (used := profile.capture.frames) < LEAST_LIVE_FRAMES:
        message = (
            f"The run ended with only {used} usable frames out of {seen}. The profile rests on "
            "those, which is too few to rule out every fault."
        )
        return _warned(profile, "few frames", used, message)
    return profile


def _warned(profile: Profile, kind: str, value: float, message: str) -> Profile:
    return profile.replace(findings=(*profile.findings, finding(kind, value, message, "warning")))


def _check_arguments(frames: object, count: object, chart: object) -> None:
    if isinstance(frames, str | PathLike) or not isinstance(frames, Iterable):
        raise NoisebenchError(
            f"A {type(frames).__name__} is no series of frames. Pass images, or a source from "
            "`open_source`."
        )
    if isinstance(frames, np.ndarray) and (frames.ndim < 3 or frames.shape[2:] == (3,)):
        raise MeasurementError(
            "That is one image, and temporal noise needs at least two frames. Give more frames "
            "of the same scene, or use `estimate` for a single image."
        )
    if count is not None and not (isinstance(count, Integral) and int(count) >= 2):
        raise NoisebenchError(f"A count of {count!r} frames is impossible. Ask for two or more.")
    if chart is not None and not isinstance(chart, Chart):
        raise NoisebenchError(f"A {type(chart).__name__} is no chart. Pass one from `find_chart`.")
