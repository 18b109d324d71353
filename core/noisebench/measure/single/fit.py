"""A line or a curve through variances that texture may still have raised."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from noisebench.image.arrays import FloatArray

_MAX_PATTERN = 0.04
"""Of the pixels' gains. Variance that bends upward faster is a tone curve's doing."""
_PATTERN_EVIDENCE = 3.0
_CURVE_EVIDENCE = 25.0
_CURVE_MIN_GAP = 0.03


@dataclass(frozen=True)
class Points:
    """Variance against level, with standard errors."""

    level: FloatArray
    variance: FloatArray
    error: FloatArray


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
        return np.asarray(above / span + np.log1p(above / self.knee) / np.log1p(span / self.knee)) / 2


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
        return self.slope * level + self.intercept + self.pattern * (level - self.black) ** 2


@dataclass(frozen=True)
class Smooth:
    """A curve tabulated at the levels that were measured, and constant beyond them."""

    level: FloatArray
    variance: FloatArray
    relative_error: FloatArray

    def __call__(self, level: FloatArray) -> FloatArray:
        return np.asarray(np.interp(level, self.level, self.variance))


def fit_line(points: Points, black: float) -> Line:
    """The line, with a level² term if the points clearly show a pattern of gains."""
    bent, error = _solve(points, black, terms=3)
    if _PATTERN_EVIDENCE * error < bent.pattern < _MAX_PATTERN**2 and bent.slope > 0:
        return bent
    line, _ = _solve(points, black, terms=2)
    if line.slope >= 0:
        return line
    return replace(line, slope=0.0, intercept=_center(points)[1])


def fit_smooth(points: Points, scale: Scale) -> Smooth:
    """Gaussian-process regression of the variance's logarithm."""
    x, y = scale(points.level), np.log(points.variance)
    gap = np.abs(x[:, None] - x) * np.sqrt(3) / 0.8
    kernel = 25 + 1.5 * (1 + gap) * np.exp(-gap)  # Matérn 3/2, about an unknown mean.
    error = doubted = points.error / points.variance
    for _ in range(6):
        gain = np.linalg.solve(kernel + np.diag(doubted**2), kernel).T
        fitted = y.mean() + gain @ (y - y.mean())
        doubted = _doubt(error, y - fitted)
    spread = np.sqrt(np.maximum(np.diag(kernel - gain @ kernel), 0))
    return Smooth(points.level, np.exp(fitted), spread)


def line_holds(line: Line, smooth: Smooth, points: Points) -> bool:
    """Whether the curve is no better than the line, by the errors or by enough to matter."""
    on_line, on_curve = line(points.level), smooth.variance
    misfit = [_misfit((points.variance - fit) / points.error) for fit in (on_line, on_curve)]
    gap = np.average(np.abs(on_line / on_curve - 1), weights=points.variance / points.error)
    return bool(misfit[0] - misfit[1] < _CURVE_EVIDENCE or gap < _CURVE_MIN_GAP)


def _center(points: Points) -> tuple[float, float]:
    """The level and variance where the points weigh most."""
    weights = points.error**-2.0
    level, variance = np.average([points.level, points.variance], axis=1, weights=weights)
    return level, variance


def _solve(points: Points, black: float, terms: int) -> tuple[Line, float]:
    """Robust weighted least squares; also the error of the level² term."""
    level, variance = _center(points)
    unit = max(level - black, np.sqrt(variance))
    x = (points.level - black) / unit
    design = np.stack([x, np.ones_like(x), x**2][:terms], axis=1)
    y, error = points.variance / variance, points.error / variance
    # Levels too close together to show a slope get that of photon noise, with a wide error.
    prior = np.diag([4.0, 1e-6, 1e-6][:terms])
    doubted = error
    for _ in range(8):
        weighted = design.T / doubted**2
        covariance = np.linalg.inv(weighted @ design + prior)
        solution = covariance @ (weighted @ y + 0.8 * prior[0])
        doubted = _doubt(error, y - design @ solution)
    scatter = np.sum(((y - design @ solution) / doubted) ** 2) / max(len(y) - terms, 1)
    covariance *= max(scatter, 1)
    to_levels = variance * np.array([[1 / unit, 0], [-black / unit, 1]])
    slope, intercept = to_levels @ solution[:2]
    squared = variance / unit**2 * (terms == 3)
    line = Line(
        slope, intercept, squared * solution[-1], black, to_levels @ covariance[:2, :2] @ to_levels.T
    )
    return line, squared * np.sqrt(covariance[-1, -1])


def _doubt(error: FloatArray, residual: FloatArray) -> FloatArray:
    """Errors widened for outliers, sooner above the fit, since texture only ever adds."""
    far = residual / error / np.where(residual > 0, 2.5, 5)
    return np.asarray(error * np.sqrt(1 + far**2))


def _misfit(z: FloatArray) -> float:
    """χ², but one wild point cannot decide it."""
    return float(np.minimum(z**2, 16).sum())
