"""The Intensity-Skellam line through measured points, or a curve where they reject it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from noisebench.errors import MeasurementError
from noisebench.image.arrays import BoolArray, FloatArray
from noisebench.measure.smooth import Colors, fit_curve, fit_tinted_curve
from noisebench.model.curve import Curve
from noisebench.model.noise import ChannelNoise, Point

_TOLERANCE = 0.02
"""No real sensor is exactly linear. The line stands unless it is surely off by more than this."""
_TRIMS = [(0.03, 0), (0, 0.05), (0, 0.12), (0, 0.25), (0.03, 0.12), (0.03, 0.25)]


@dataclass(frozen=True)
class _Line:
    slope: float
    intercept: float
    covariance: FloatArray
    rejected: bool
    """The points scatter by more than their error bars allow, which widens `covariance`."""

    @property
    def slope_error(self) -> float:
        return float(np.sqrt(self.covariance[0, 0]))

    def __call__(self, level: FloatArray) -> FloatArray:
        return self.slope * level + self.intercept


def fit_points(
    name: str,
    points: Sequence[Point],
    *,
    step: float,
    black_level: float | None = None,
    white_level: float | None = None,
    colors: Callable[[], Colors] | None = None,
) -> ChannelNoise:
    """One channel's noise from `points`. `colors` is asked for only if the line fails."""
    points = sorted((p for p in points if p.variance > 0), key=lambda point: point.level)
    if not points:
        raise MeasurementError(
            f"Channel {name} shows no noise at any level that is not clipped. "
            "Set the exposure so that the scene is neither black nor blown out, and turn off "
            "any compression or denoising that erases the noise."
        )
    level, variance, error = _columns(points, step)
    white = white_level or max(level[-1], step, 1e-30)

    line, used, curve = _line(level, variance, error), np.ones(len(level), bool), None
    if _is_narrow(level, variance, line, white):
        line = _guessed_line(level, variance, error, line, black_level or 0)
    elif line.rejected or line.slope <= 0:
        curve = fit_tinted_curve(colors(), white=white, step=step) if colors else None
        if curve is None:
            line, used, curve = _line_or_curve(level, variance, error, white, step)

    least = step**2 / 12 or variance.min() / 100
    return ChannelNoise(
        name=name,
        slope=line.slope,
        intercept=line.intercept,
        slope_error=line.slope_error,
        intercept_error=np.sqrt(line.covariance[1, 1]),
        error_covariance=line.covariance[0, 1],
        floor=least if curve else max(_floor(line, level[used], error[used], black_level), least),
        measured=(level[used][0], level[used][-1]),
        curve=curve,
        points=tuple(point for point, use in zip(points, used, strict=True) if use),
    )


def with_common_curve(
    channels: Sequence[ChannelNoise], *, step: float, white_level: float
) -> tuple[ChannelNoise, ...]:
    """One curve for all `channels` if their points agree: it reaches further into the shadows."""
    if len(channels) > 1 and all(c.curve and not c.curve.depends_on_color for c in channels):
        each = [_columns(channel.points, step) for channel in channels]
        curve = fit_curve(*np.concatenate(each, axis=1), white=white_level, step=step)
        misses = [(v / curve.variance(x[:, None], 0) - 1) / error for x, v, error in each]
        if not any(_is_misfit(float(np.square(miss).mean()), len(miss)) for miss in misses):
            # The channels miss the curve's shape alike, so pooling them does not narrow its error.
            curve = curve.replace(errors=(np.sqrt(len(each)) * np.array(curve.errors)).tolist())
            return tuple(channel.replace(curve=curve) for channel in channels)
    return tuple(channels)


def _columns(points: Sequence[Point], step: float) -> FloatArray:
    """Level, variance and relative error."""
    level, variance, error = np.array([(p.level, p.variance, p.error) for p in points]).T
    error = np.hypot(np.maximum(error / variance, 1e-4), _ripple(variance, step))
    return np.array([level, variance, error])


def _is_misfit(misfit: float, freedom: int) -> bool:
    """Whether chance gives so large a χ² per degree of `freedom` under once in 1,000 times."""
    return bool(misfit ** (1 / 3) > 1 - 2 / (9 * freedom) + 3 * np.sqrt(2 / (9 * freedom)))


def _ripple(variance: FloatArray, step: float) -> FloatArray:
    """Noise of under half a code varies with where the level lies between two codes."""
    if not step:
        return np.zeros_like(variance)
    unrounded = np.maximum(variance / step**2 - 1 / 12, 0)
    swing = (4 * unrounded + np.pi**-2) * np.exp(-2 * np.pi**2 * unrounded)
    return np.asarray(swing / (unrounded + 1 / 12))


def _line(level: FloatArray, variance: FloatArray, error: FloatArray) -> _Line:
    """Least squares, in which a variance's error is proportional to the variance expected."""
    center, scale = level.mean(), np.ptp(level) or 1.0
    design = np.stack([(level - center) / scale, np.ones_like(level)], axis=1)
    expected = variance
    for _ in range(4):  # Weights from the measured variances would favor those that fell low.
        weight = 1 / (error * expected)
        normal = (design.T * weight**2) @ design
        covariance = np.linalg.inv(normal + np.diag([1e-9 * normal[1, 1], 0]))
        fitted = covariance @ (design.T @ (weight**2 * variance))
        expected = np.maximum(design @ fitted, variance / 2)
    freedom = max(len(level) - 2, 1)
    misfit = float(np.square((design @ fitted - variance) * weight).sum() / freedom)
    rejected = _is_misfit(misfit, freedom)
    back = np.array([[1 / scale, 0], [-center / scale, 1]])
    slope, intercept = back @ fitted
    covariance *= misfit if rejected else 1
    return _Line(slope, intercept, back @ covariance @ back.T, rejected)


def _is_narrow(level: FloatArray, variance: FloatArray, line: _Line, white: float) -> bool:
    """Whether the levels are too alike to show how the variance changes with them."""
    if line.rejected and np.ptp(level) > 0.1 * white:
        return False  # A curve that falls and rises again has no slope either.
    error = line.slope_error
    unsure = -4 * error < line.slope < 3 * error and error * level.mean() > 0.1 * variance.mean()
    return bool(unsure or _is_one_level(level, variance))


def _is_one_level(level: FloatArray, variance: FloatArray) -> bool:
    return bool(np.ptp(level) < 2 * np.sqrt(variance.mean()))


def _guessed_line(
    level: FloatArray, variance: FloatArray, error: FloatArray, seen: _Line, black: float
) -> _Line:
    """The slope that was `seen`, drawn toward that of photon noise, or at black, of read noise."""
    weight = error**-2
    at, value = (float(np.average(each, weights=weight)) for each in (level, variance))
    signal = max(at - black, np.sqrt(value))
    slope, doubt = value / signal * (signal > 5 * np.sqrt(value)), (value / signal) ** 2
    if not _is_one_level(level, variance):
        trust = doubt / (doubt + seen.slope_error**2)
        slope, doubt = max(slope + trust * (seen.slope - slope), 0), seen.slope_error**2
    back = np.array([[1, 0], [-at, 1]])
    covariance = back @ np.diag([doubt, value**2 / weight.sum()]) @ back.T
    return _Line(slope, value - slope * at, covariance, rejected=False)


def _line_or_curve(
    level: FloatArray, variance: FloatArray, error: FloatArray, white: float, step: float
) -> tuple[_Line, BoolArray, Curve | None]:
    """The line if it holds between the black level and the onset of saturation, else a curve."""
    whole, everything = _line(level, variance, error), np.ones(len(level), bool)
    curve = fit_curve(level, variance, error, white=white, step=step)
    if whole.slope > 0 and _follows(whole, curve, level):
        return whole, everything, None
    if not whole.rejected and whole.slope > -2 * whole.slope_error:
        mean = float(np.average(variance, weights=error**-2))
        return _Line(0.0, mean, whole.covariance, rejected=False), everything, None

    position = (level - level[0]) / np.ptp(level)
    for low, high in _TRIMS:
        used = (position >= low) & (position <= 1 - high)
        if used.sum() < 5:
            continue
        line = _line(level[used], variance[used], error[used])
        collapsed = not high or variance[-1] < 0.8 * line(level[-1])
        if not collapsed or line(level[used][-1]) < 2 * abs(line(level[used][0])):
            continue
        part = (level[used], variance[used], error[used])
        if not line.rejected or _follows(line, fit_curve(*part, white=white, step=step), part[0]):
            return line, used, None
    return whole, everything, curve


def _follows(line: _Line, curve: Curve, level: FloatArray) -> bool:
    # Over a short stretch, a wiggle is the converter's uneven steps rather than a tone curve.
    is_short = np.ptp(level) < 0.1 * curve.levels[-1]
    departure = np.abs(line(level) / curve.variance(level[:, None], 0) - 1)
    surely = (departure - 2.5 * curve.relative_error(level)).max()
    return bool(surely < _TOLERANCE * (4 if is_short else 1))


def _floor(line: _Line, level: FloatArray, error: FloatArray, black_level: float | None) -> float:
    """The variance in the dark, below which the line is not followed."""
    lowest = float(level[0])
    if black_level is not None or line.intercept > 0:
        return line.slope * min(black_level or 0, lowest) + line.intercept
    # The black level is unknown, but no lower than where the line reaches zero.
    variance, zero = line.slope * lowest + line.intercept, -line.intercept / line.slope
    sigma = np.sqrt(max(variance, 0))
    if not (zero > 5 * sigma and lowest - zero < 8 * sigma):
        return variance / 20
    # Unless much of the picture lies at its darkest level, a few pixels are darker still.
    is_background = np.average(level < lowest + sigma, weights=error**-2) > 0.1
    return variance if is_background else variance / 2
