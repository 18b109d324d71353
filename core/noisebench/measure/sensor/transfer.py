"""One channel's photon transfer, by the definitions of EMVA 1288."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from noisebench.errors import MeasurementError
from noisebench.measure.fit import fit_points
from noisebench.measure.sensor.dark import dark_noise, without_dark
from noisebench.model.noise import ChannelNoise, Point
from noisebench.model.sensor import Figure, SensorFigures

_LINEAR_RANGE = 0.7
"""Of saturation, over which the gain is fitted."""
_MAX_MISFIT = 0.06
"""Root mean square, as a share of the variance. More is a tone curve, not a sensor's own bend."""
_COLLAPSE = 0.9
"""A later point under this share of the greatest variance shows that saturation was passed."""


class Reading(NamedTuple):
    """A pair of frames, in DN and DN²."""

    exposure: float
    photons: float | None
    """`None` in the dark."""
    level: float
    level_error: float
    variance: float
    error: float
    """Of the variance."""
    clipped: bool
    """At black."""


def photon_transfer(
    name: str, readings: Sequence[Reading], step: float, white: float
) -> tuple[ChannelNoise, SensorFigures]:
    """The line whose slope is the gain K, with the black level, dark noise and saturation."""
    darks = {reading.exposure: reading for reading in readings if reading.photons is None}
    lit = [r for r in readings if r.photons is not None and r.exposure in darks and not r.clipped]
    lit.sort(key=lambda reading: reading.photons or 0)
    if len(lit) < 3 or not max(reading.variance for reading in lit):
        raise _too_few(name)
    peak = max(range(len(lit)), key=lambda index: lit[index].variance)
    collapsed = [r for r in lit[peak:] if r.variance < _COLLAPSE * lit[peak].variance]
    # Under a tone curve the variance falls too, but the level goes on rising.
    saturated = bool(collapsed) and collapsed[-1].variance < 0.5 * lit[peak].variance
    top = lit[-1].level
    usable = [
        r for index, r in enumerate(lit) if r.variance and (index <= peak or r.level < 0.9 * top)
    ]
    points = tuple(Point(level=r.level, variance=r.variance, error=r.error) for r in usable)
    if any(dark.clipped for dark in darks.values()):
        return fit_points(name, points, step=step, white_level=white), without_dark(SensorFigures())

    black, dark_variance = _at_zero_exposure(list(darks.values()))
    noise = dark_noise(dark_variance.value, dark_variance.error, step)
    figures = SensorFigures(black_level_dn=black, dark_noise_dn=noise)
    signal, shot, error = np.array(
        [
            (r.level - darks[r.exposure].level, r.variance - darks[r.exposure].variance, r.error)
            for r in usable
        ]
    ).T
    linear = signal <= _LINEAR_RANGE * (signal.max() if saturated else white - black.value)
    if linear.sum() < 2:
        raise _too_few(name)
    signal, shot, error = signal[linear], shot[linear], error[linear]
    gain = signal @ shot / (signal @ signal)
    misfit = shot - gain * signal
    if gain <= 0 or misfit @ misfit > _MAX_MISFIT**2 * (shot @ shot) + 4 * (error @ error):
        return fit_points(
            name, points, step=step, black_level=black.value, white_level=white
        ), figures

    if saturated:
        # The greatest variance may lie anywhere between the points on either side.
        gap = min(lit[peak].level - lit[peak - 1].level, top - lit[peak].level)
        level = lit[peak].level - darks[lit[peak].exposure].level + black.value
        figures = figures.replace(saturation_dn=Figure(value=level, error=abs(gap) / 2))
    gain_error = np.linalg.norm(signal * np.maximum(error, np.abs(misfit))) / (signal @ signal)
    line = ChannelNoise(
        name=name,
        slope=gain,
        intercept=dark_variance.value - gain * black.value,
        slope_error=gain_error,
        intercept_error=np.hypot(dark_variance.error, gain_error * black.value),
        error_covariance=-black.value * gain_error**2,
        floor=max(dark_variance.value, step**2 / 12),
        measured=(black.value, usable[-1].level),
        points=points,
    )
    return line, figures


def _at_zero_exposure(darks: Sequence[Reading]) -> tuple[Figure, Figure]:
    """Dark level and variance without dark current, if there are exposures enough to tell it."""
    if len(darks) < 4:
        first = min(darks, key=lambda reading: reading.exposure)
        return Figure(value=first.level, error=first.level_error), Figure(
            value=first.variance, error=first.error
        )
    table = np.array([(r.exposure, r.level, r.variance) for r in darks])
    (_, values), covariance = np.polyfit(table[:, 0] / table[:, 0].max(), table[:, 1:], 1, cov=True)
    level, variance = (
        Figure(value=max(value, 0), error=error)
        for value, error in zip(values, np.sqrt(covariance[1, 1]), strict=True)
    )
    return level, variance


def _too_few(name: str) -> MeasurementError:
    return MeasurementError(
        f"Channel {name} has too few pairs of frames that show noise below saturation. "
        "Measure more exposures, each lit and dark."
    )
