"""A line or a curve through variances that texture may still have raised."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from noisebench.image.arrays import FloatArray

_MAX_PATTERN = 0.04
"""Of the pixels' gains. Variance that bends upward faster is a tone curve's doing."""
_PATTERN_EVIDENCE = 3.0
_CURVE_EVIDENCE = 16.0
_CURVE_MIN_GAP = 0.05
_SLOPE_PRIOR = (1.0, 0.3)
"""Mean and spread of the variance's relative growth with the signal: 1 is pure photon noise."""
_METHOD_ERROR = 0.01
"""What the model of texture leaves unexplained, as a share of the variance."""
_UNLEARNED = 0.4
_ROBUST_PASSES = 6


class Black(NamedTuple):
    """The range within which the black level lies, DN."""

    least: float
    most: float


@dataclass(frozen=True)
class Points:
    """Variance against level, DN²."""

    level: FloatArray
    variance: FloatArray
    error: FloatArray
    """Standard error of each point by itself."""
    doubt: FloatArray
    """Standard error from texture that may be left. It moves all points the same way."""

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        table = np.concatenate([astuple(part) for part in parts], axis=1)
        return cls(*table[:, np.argsort(table[0])])

    def misfit(self, fitted: FloatArray) -> float:
        """χ² against `fitted`, in which one wild point cannot decide."""
        z = (self.variance - fitted) / np.hypot(self.error, self.doubt)
        return float(np.minimum(z**2, 16).sum())


@dataclass(frozen=True)
class Scale:
    """Levels from 0 to 1, half linearly and half logarithmically, to suit any dynamic range."""

    low: float
    high: float
    knee: float

    @classmethod
    def over(cls, levels: FloatArray, least_span: float) -> Self:
        low, median, high = np.quantile(levels, (0, 0.5, 1))
        span = max(high - low, least_span)
        return cls(low, low + span, max(0.3 * (median - low), 1e-4 * span))

    def __call__(self, level: FloatArray) -> FloatArray:
        above, span = np.clip(level, self.low, self.high) - self.low, self.high - self.low
        logarithmic = np.log1p(above / self.knee) / np.log1p(span / self.knee)
        return np.asarray((above / span + logarithmic) / 2)


@dataclass(frozen=True)
class Line:
    """`slope * level + intercept`, and in one frame `pattern * (level - black)²` on top."""

    slope: float
    intercept: float
    pattern: float
    black: float
    covariance: FloatArray
    """Of slope and intercept."""

    def __call__(self, level: FloatArray) -> FloatArray:
        pattern = self.pattern * (level - self.black) ** 2
        return np.asarray(self.slope * level + self.intercept + pattern)


@dataclass(frozen=True)
class Smooth:
    """A curve tabulated at the levels that were measured, and constant beyond them."""

    level: FloatArray
    variance: FloatArray
    relative_error: FloatArray
    widened: FloatArray
    """The points' relative errors, widened for those that stand out."""

    def __call__(self, level: FloatArray) -> FloatArray:
        return np.asarray(np.interp(level, self.level, self.variance))


def fit_line(points: Points, black: Black) -> Line:
    """The line, with a level² term if the points clearly show a pattern of gains."""
    level, variance = _center(points)

    def possible(line: Line) -> bool:
        return line.slope > 0 and line.slope * level + line.intercept > 0.1 * variance

    bent, _ = _solve(points, black, bent=True)
    if bent.slope > 0:  # The pattern grows from black, which is about where the line reaches zero.
        zero = float(np.clip(-bent.intercept / bent.slope, black.least, black.most))
        # Texture grows with level² as well, so only the cleanest points can tell.
        wary = replace(points, error=np.hypot(points.error, 3 * points.doubt))
        bent, error = _solve(wary, Black(zero, black.most), bent=True)
        if _PATTERN_EVIDENCE * error < bent.pattern < _MAX_PATTERN**2 and possible(bent):
            return bent
    line, _ = _solve(points, black, bent=False)
    return line if possible(line) else replace(line, slope=0.0, intercept=variance)


def fit_smooth(points: Points, scale: Scale) -> Smooth:
    """Gaussian-process regression of the variance's logarithm."""
    x, y = scale(points.level), np.log(points.variance)
    gap = np.abs(x[:, None] - x) * np.sqrt(3)
    # Matérn 3/2, about a trend of unknown height and slope.
    kernel = 25 + 4 * np.outer(x - 0.5, x - 0.5) + (1 + gap) * np.exp(-gap)
    doubt = points.doubt / points.variance
    error = points.error / points.variance
    widened: FloatArray = error
    for _ in range(_ROBUST_PASSES):
        gain = np.linalg.solve(kernel + np.diag(widened**2) + np.outer(doubt, doubt), kernel).T
        fitted = y.mean() + gain @ (y - y.mean())
        widened = _widened(error, y - fitted)
    spread = np.sqrt(np.maximum(np.diag(kernel - gain @ kernel), 0))
    return Smooth(points.level, np.exp(fitted), spread, widened)


def line_holds(line: Line, smooth: Smooth, points: Points) -> bool:
    """Whether the curve is no better than the line, by the errors or by enough to matter."""
    on_line, on_curve = line(points.level), smooth.variance
    gap = np.average(np.abs(on_line / on_curve - 1), weights=points.variance / points.error)
    # A variance that does not rise suggests a gamma, so then the line gets less benefit of doubt.
    least_gap = _CURVE_MIN_GAP if line.slope else _CURVE_MIN_GAP / 2
    return bool(
        points.misfit(on_line) - points.misfit(on_curve) < _CURVE_EVIDENCE or gap < least_gap
    )


def _center(points: Points) -> tuple[float, float]:
    """The level and variance where the points weigh most."""
    weights = points.error**-2.0
    level, variance = np.average([points.level, points.variance], axis=1, weights=weights)
    return level, variance


def _solve(points: Points, black: Black, *, bent: bool) -> tuple[Line, float]:
    """Robust weighted least squares; also the error of the level² term."""
    level, variance = _center(points)
    unit = max(level - black.least, np.sqrt(variance))
    x = (points.level - level) / unit
    squares = bent * ((points.level - black.least) / unit) ** 2
    design = np.stack([x, np.ones_like(x), squares, points.doubt / variance], axis=1)
    y, error = points.variance / variance, points.error / variance
    # Levels too close together to show a slope get that of photon noise, with a wide error.
    steepest = unit / max(level - min(black.most, points.level.min()), np.sqrt(variance))
    prior = np.diag([max(_SLOPE_PRIOR[1], steepest - 1) ** -2, 1e-6, 1e-6, 1])
    widened = error
    for _ in range(_ROBUST_PASSES):
        weighted = design.T / widened**2
        covariance = np.linalg.inv(weighted @ design + prior)
        solution = covariance @ (weighted @ y + _SLOPE_PRIOR[0] * prior[0])
        widened = _widened(error, y - design @ solution)
    covariance *= max(1, np.sum(((y - design @ solution) / widened) ** 2) / max(len(y) - 2, 1))
    # The fit can learn how texture moves the points only as far as it moves them alike.
    unlearned = _UNLEARNED * np.average(points.doubt / points.variance, weights=y / error)
    covariance[:2, :2] += np.diag([_METHOD_ERROR**2 + unlearned**2] * 2)
    to_levels = variance * np.array([[1 / unit, 0], [-level / unit, 1]])
    slope, intercept = to_levels @ solution[:2]
    pattern, pattern_error = variance / unit**2 * np.array([solution[2], covariance[2, 2] ** 0.5])
    line = Line(
        slope, intercept, pattern, black.least, to_levels @ covariance[:2, :2] @ to_levels.T
    )
    return line, pattern_error


def _widened(error: FloatArray, residual: FloatArray) -> FloatArray:
    """Errors widened for outliers, sooner above the fit, since texture only ever adds."""
    far = residual / error / np.where(residual > 0, 2.5, 5)
    return np.asarray(error * np.sqrt(1 + far**2))
