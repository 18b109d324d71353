"""Black level, dark noise, DSNU and hot pixels, from frames taken with the lens capped."""

from collections.abc import Iterable

import cv2
import numpy as np

from noisebench.errors import MeasurementError
from noisebench.image.arrays import Image
from noisebench.measure.sensor.figures import DARK_FIGURES, with_sensor_figures
from noisebench.measure.sensor.stack import Progress, Stack, coarse, deviation, matching_planes
from noisebench.model.noise import ChannelNoise
from noisebench.model.profile import Profile
from noisebench.model.sensor import Figure, SensorFigures

_LEAST_VARIANCE = 0.24
"""In steps². Below it, rounding hides the noise (EMVA 1288)."""
_MAX_CLIPPED = 0.02
_HOT_SIGMAS = 6.0
_LEVEL_TOLERANCE = 0.02
_MAX_BLACK = 0.3
_MAX_SHADING = 0.003
"""The last three are shares of the white level."""

_CLIPPED = "The dark frames are clipped at black. Raise the camera's black level or offset."


def add_dark(
    profile: Profile,
    frames: Iterable[Image],
    *,
    count: int | None = None,
    progress: Progress | None = None,
) -> Profile:
    """`profile` with what two or more dark `frames` show, its black level among it.

    Frames that are lit, or of other settings, are refused. Clipped ones give no figures.
    """
    stacks, clipped = [Stack() for _ in profile.noise], [False] * len(profile.noise)
    for planes in matching_planes(profile, frames, "dark", count, progress):
        for index, (stack, plane) in enumerate(zip(stacks, planes, strict=True)):
            _refuse_light(profile, profile.noise[index], plane)
            stack.add(plane)
            clipped[index] |= is_clipped(plane, profile.step)
    known = profile.sensor or (SensorFigures(),) * len(stacks)
    sensor, noise = [], []
    for channel, figures, stack, cut in zip(profile.noise, known, stacks, clipped, strict=True):
        sensor.append(without_dark(figures) if cut else with_dark(figures, stack, profile.step))
        noise.append(channel if cut else _floored(channel, stack.temporal_variance, profile.step))
    return with_sensor_figures(with_black_level(profile.replace(sensor=sensor, noise=noise)))


def with_black_level(profile: Profile) -> Profile:
    """The profile's black level is the mean of those that its channels measured."""
    levels = [figures.black_level_dn.value for figures in profile.sensor if figures.black_level_dn]
    return profile.replace(black_level=np.mean(levels)) if levels else profile


def with_dark(figures: SensorFigures, stack: Stack, step: float) -> SensorFigures:
    variance, level = stack.temporal_variance, stack.level
    pattern, pattern_error = stack.pattern_variance()
    if variance < _LEAST_VARIANCE * step**2:  # Then rounding also hides offsets under a step.
        level = level.replace(error=step / np.sqrt(12))
        dsnu = Figure(value=np.sqrt(max(pattern, 0) + step**2 / 12), upper_limit=True)
    else:
        dsnu = deviation(pattern, pattern_error)
    return figures.replace(
        black_level_dn=level,
        dark_noise_dn=dark_noise(variance, variance * stack.temporal_error, step),
        dsnu_dn=dsnu,
        hot_pixels=Figure(value=_count_hot(stack, step)),
    )


def without_dark(figures: SensorFigures) -> SensorFigures:
    """What clipped dark frames leave: no figures, and that as the reason."""
    reasons = figures.unmeasured | dict.fromkeys(DARK_FIGURES, _CLIPPED)
    return figures.replace(**dict.fromkeys(DARK_FIGURES), unmeasured=reasons)


def dark_noise(variance: float, error: float, step: float) -> Figure:
    if variance < _LEAST_VARIANCE * step**2:
        return Figure(value=np.sqrt(_LEAST_VARIANCE) * step, upper_limit=True)
    return deviation(variance, error)


def is_clipped(plane: Image, step: float) -> bool:
    """Whether the samples pile up at zero, or at a floor that the camera clamps them to."""
    sample = plane[:: max(1, len(plane) // 256)]
    lowest = sample.min()
    if np.mean(sample == lowest) <= _MAX_CLIPPED:
        return False
    # A quiet sensor sits on one or two codes. A clamped one has its peak there, and a tail.
    at_peak = np.mean(sample == lowest) > np.mean(sample == lowest + step) or not step
    return bool(lowest == 0 or (at_peak and np.mean(sample > lowest + step) > _MAX_CLIPPED))


def _count_hot(stack: Stack, step: float) -> int:
    """Pixels whose mean stands above their neighbors by six times the scatter of one frame."""
    mean = stack.mean
    rise = mean - cv2.medianBlur(mean, 5)
    spatial = 1.4826 * np.median(np.abs(rise[:: max(1, len(rise) // 256)]))
    scatter = max(np.sqrt(spatial**2 + stack.temporal_variance), step / 2)
    return int(np.count_nonzero(rise > _HOT_SIGMAS * scatter))


def _refuse_light(profile: Profile, channel: ChannelNoise, plane: Image) -> None:
    cells, white = coarse(plane), profile.white_level
    # No dark frame is brighter than the darkest level that was measured in the light.
    bounds = (profile.black_level or None, channel.measured and channel.measured[0])
    highest = min(b for b in (*bounds, _MAX_BLACK * white) if b is not None)
    if cells.mean() > highest + _LEVEL_TOLERANCE * white:
        cause = f"they average {cells.mean():.4g} DN, where black is at most {highest:.4g}"
    elif cells.std() > max(_MAX_SHADING * white, np.std(np.diff(plane[::16].astype(np.float32)))):
        cause = f"they show a scene or stray light, from {cells.min():.4g} to {cells.max():.4g} DN"
    else:
        return
    raise MeasurementError(
        f"The dark frames are not dark: in channel {channel.name} {cause}. "
        "Cap the lens so that no light gets in, and take them again."
    )


def _floored(channel: ChannelNoise, variance: float, step: float) -> ChannelNoise:
    """The dark variance is the least that a linear sensor can have."""
    if channel.curve:
        return channel
    darkest = min(channel.points, key=lambda point: point.level, default=None)
    if darkest and variance > 1.5 * darkest.variance + 4 * darkest.error:
        raise MeasurementError(
            f"The dark frames are noisier than the lit ones: a variance of {variance:.3g} against "
            f"{darkest.variance:.3g} DN² in channel {channel.name}. Take them at the same gain."
        )
    return channel.replace(floor=max(variance, step**2 / 12) or channel.floor)
