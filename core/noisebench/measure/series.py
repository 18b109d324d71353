"""Step a camera through gains or exposures, measuring a profile at each."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import numpy as np

from noisebench.chart.layout import Chart
from noisebench.errors import MeasurementError, SourceError
from noisebench.measure.calibrate import calibrate
from noisebench.measure.calibration import Snapshot
from noisebench.measure.sensor.figures import clip_level, saturation_level
from noisebench.model.profile import Profile
from noisebench.sources.base import Camera, Control

_SHORTER = (1 / 4, 1 / 16)
"""Factors on the exposure that take a chart's dark patches down into the read noise."""
_MAX_LONGER = 8
_PAST_THE_TOP = 1.3
_MAX_FACTOR = 16.0
_TOP_SIGMAS = 3.2
"""How far under the clipping level to put a patch: near, and yet unclipped."""


def default_gains(camera: Camera) -> list[float]:
    """Four gains, evenly spaced over the camera's range, or from its present gain up."""
    control = _control(camera, "gain")
    low, high = control.limits or (control.actual, max(4 * control.actual, control.actual + 12))
    gains = np.linspace(low, high, 4)
    return [float(gain) for gain in (gains.round() if high - low >= 12 else gains)]


def gain_series(
    camera: Camera,
    gains: Iterable[float] | None = None,
    *,
    count: int | None = None,
    chart: Chart | None = None,
    progress: Callable[[Snapshot], None] | None = None,
) -> Iterator[Profile]:
    """A profile at each gain. However it ends, the camera gets its settings back.

    Where a gain would blow the picture out, the exposure is shortened to make up for it.
    """
    with ExitStack() as restore:
        restore.enter_context(_restored(camera, "gain"))
        exposure = None
        if any(control.name == "exposure" for control in camera.controls()):
            exposure = restore.enter_context(_restored(camera, "exposure"))
        brightness = _brightness(camera)
        for _ in _steps(camera, "gain", default_gains(camera) if gains is None else gains):
            if exposure:
                camera.set_control("exposure", exposure.actual)
                _dim_to(camera, brightness)
            yield calibrate(camera, count=count, chart=chart, progress=progress)


def exposure_series(
    camera: Camera,
    exposures: Iterable[float] | None = None,
    *,
    count: int | None = None,
    chart: Chart | None = None,
    progress: Callable[[Snapshot], None] | None = None,
) -> Iterator[Profile]:
    """A profile at each exposure, for `merge`. However it ends, the camera gets its own back.

    By default: the present exposure, two shorter ones, and then longer ones that put a channel's
    brightest patch just under saturation and past it, until every channel has been there.
    """
    measure = partial(calibrate, camera, count=count, chart=chart, progress=progress)
    with _restored(camera, "exposure") as original:
        if exposures is not None:
            yield from (measure() for _ in _steps(camera, "exposure", exposures))
            return
        camera.set_control("exposure", original.actual)
        runs = [first := measure()]
        yield first
        for _ in _steps(camera, "exposure", _plan(original, first, runs), done={original.actual}):
            # A step that this function chose may be too dark or too bright; others make it good.
            with suppress(MeasurementError):
                runs.append(measure())
                yield runs[-1]


def _plan(original: Control, first: Profile, runs: list[Profile]) -> Iterator[float]:
    """The default exposures after the first. Each is planned from the `runs` made by then."""
    yield from (_scaled(original, factor) for factor in _SHORTER)
    run, factor = first, 1.0
    for _ in range(_MAX_LONGER):
        wanting = [
            index
            for index in range(len(first.noise))
            if not any(saturation_level(each, index, runs) for each in runs)
        ]
        if not wanting:
            return
        factor *= min(_factor_to_top(run, index, runs) for index in wanting)
        made = len(runs)
        yield _scaled(original, factor)
        if len(runs) == made:
            return
        run = runs[-1]


def _factor_to_top(run: Profile, index: int, runs: list[Profile]) -> float:
    """By how much to lengthen `run`'s exposure for its brightest level to come near clipping.

    If it is there already, the factor takes it past, to see where it stops.
    """
    channel, black = run.noise[index], run.black_level or 0.0
    top = clip_level(run, index, runs) or run.white_level
    target = top - _TOP_SIGMAS * np.sqrt(run.variance(run.gray(top))[index])
    factor = (target - black) / max((channel.measured or (0, 0))[1] - black, 1e-3 * top)
    if factor < 1.02:
        return _PAST_THE_TOP
    # Under a tone curve, levels grow about as the root of the light.
    return min(float(factor if run.is_linear else factor**2), _MAX_FACTOR)


def _steps(
    camera: Camera, name: str, values: Iterable[float], done: set[float] | None = None
) -> Iterator[Control]:
    """Set each value in turn, passing over those that the camera rounds to an earlier one."""
    reached, asked = set(done or ()), set()
    for value in values:
        asked.add(value)
        control = camera.set_control(name, value)
        if control.actual not in reached:
            reached.add(control.actual)
            yield control
    if len(reached) == 1 < len(asked):
        raise SourceError(
            f"The camera's {name} stays at {reached.pop():g}, whatever is asked. "
            "Ask for values within its range, or set it in the camera's own software."
        )


@contextmanager
def _restored(camera: Camera, name: str) -> Iterator[Control]:
    original = _control(camera, name)
    try:
        yield original
    finally:
        with suppress(SourceError):  # An unplugged camera's own error says more.
            camera.set_control(name, original.actual)


def _control(camera: Camera, name: str) -> Control:
    for control in camera.controls():
        if control.name == name:
            return control
    raise SourceError(
        f"{camera.name} has no {name} control. Set it in the camera's own software, and measure "
        "once at each setting."
    )


def _scaled(exposure: Control, factor: float) -> float:
    """The setting that lets in `factor` times the light, within the camera's limits."""
    return float(np.clip(exposure.actual * factor, *exposure.limits or (0, np.inf)))


def _brightness(camera: Camera) -> float:
    """Mean signal of the next frame, DN."""
    return float(next(iter(camera))[::7, ::7].mean()) - (camera.encoding.black_level or 0)


def _dim_to(camera: Camera, brightness: float) -> None:
    for _ in range(4):  # Clipping and tone curves hide how much too bright a frame is.
        if brightness <= 0 or (excess := _brightness(camera) / brightness) < 1.25:
            return
        camera.set_control("exposure", _scaled(_control(camera, "exposure"), 1 / excess))
