"""From each channel's noise floor to its line or curve."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from noisebench.measure.single.fit import (
    Black,
    Line,
    Points,
    Smooth,
    fit_line,
    fit_smooth,
    line_holds,
)
from noisebench.measure.single.floor import Floor
from noisebench.measure.smooth import fit_curve
from noisebench.model.curve import Curve
from noisebench.model.noise import ChannelNoise, Point

_SHARED_LINE_MISFIT = 16.0
_COLOR_TOLERANCE = 0.08
_BENT_ERROR = 0.012
"""A block spans several levels, whose mean variance is not quite the curve's at their mean."""
_UNMEASURED_ERROR = 0.5
"""Of a curve at the ends of the range, to which it is only carried on."""


class Fit(NamedTuple):
    floor: Floor
    line: Line
    smooth: Smooth
    curved: bool
    """The line fails."""

    @property
    def model(self) -> Line | Smooth:
        return self.smooth if self.curved else self.line


def fit_floor(floor: Floor, black: Black) -> Fit:
    line, smooth = fit_line(floor.points, black), fit_smooth(floor.points, floor.scale)
    # A line through processed noise would be followed far past the levels that it was seen at.
    return Fit(floor, line, smooth, floor.stepped or not line_holds(line, smooth, floor.points))


def fit_together(floors: Sequence[Floor], black: Black) -> list[Fit]:
    """One line for all channels if they agree on it, as those of a bare sensor do."""
    fits = [fit_floor(floor, black) for floor in floors]
    shared = fit_line(Points.join([floor.points for floor in floors]), black)
    loss = sum(
        points.misfit(shared(points.level)) - points.misfit(fit.model(points.level))
        for fit in fits
        for points in [fit.floor.points]
    )
    if loss < _SHARED_LINE_MISFIT * (len(floors) - 1) and not all(fit.curved for fit in fits):
        return [fit._replace(line=shared, curved=False) for fit in fits]
    return fits


def fit_mosaic(
    greens: Floor, balanced: Floor | None, planes: Sequence[Floor], black: Black
) -> list[Fit]:
    """One fit for all four channels, but for a red or blue that clearly differs from the greens.

    A single color's plane holds much more texture than the greens together. How far the two green
    planes read from them shows how much.
    """
    fit = fit_floor(greens, black)

    def gap(points: Points) -> tuple[float, float]:
        expected = np.maximum(fit.model(points.level), 0.1 * points.variance)
        weights = (expected / np.hypot(points.error, points.doubt)) ** 2
        mean = np.average(points.variance / expected - 1, weights=weights)
        doubt = np.average(points.doubt / expected, weights=weights)
        return abs(float(mean)), float(np.hypot(weights.sum() ** -0.5, doubt))

    gaps = [gap(plane.points) for plane in planes]
    tolerance = _COLOR_TOLERANCE + max(gaps[1][0], gaps[2][0])
    differs = [size > tolerance + 3 * error for size, error in gaps]
    if balanced and not any(differs) and not fit.curved:
        fit = fit_floor(greens.joined(balanced), black)
    return [fit_floor(p, black) if own else fit for p, own in zip(planes, differs, strict=True)]


def channel_noise(name: str, fit: Fit, white: float, step: float) -> ChannelNoise:
    """The temporal noise, which leaves out the pattern of gains that one frame also holds."""
    line, points = fit.line, fit.floor.points
    pattern = 0 if fit.curved else line.pattern * (points.level - line.black) ** 2
    variances = np.maximum(points.variance - pattern, 0)
    errors = np.hypot(points.error, points.doubt)
    return ChannelNoise(
        name=name,
        slope=line.slope,
        intercept=line.intercept,
        slope_error=np.sqrt(line.covariance[0, 0]),
        intercept_error=np.sqrt(line.covariance[1, 1]),
        error_covariance=line.covariance[0, 1],
        floor=max(
            points.variance.min() / 100 if fit.curved else _least(line, points), step**2 / 12
        ),
        measured=(points.level[0], points.level[-1]),
        curve=_curve(fit, white, step) if fit.curved else None,
        points=tuple(
            Point(level=level, variance=variance, error=error)
            for level, variance, error in zip(points.level, variances, errors, strict=True)
        ),
    )


def _least(line: Line, points: Points) -> float:
    """The variance at black, or if the line reaches zero sooner, its own error there."""
    zero = np.array([max(-line.intercept / line.slope, 0) if line.slope else 0, 1])
    unresolved = min(np.sqrt(zero @ line.covariance @ zero), points.variance.min() / 2)
    return float(max(line.slope * line.black + line.intercept, unresolved))


def _curve(fit: Fit, white: float, step: float) -> Curve:
    points, smooth = fit.floor.points, fit.smooth
    if not fit.floor.stepped and step:
        # An unprocessed sensor behind a tone curve: the calibration's power law knows its shape.
        error = np.hypot(smooth.widened, points.doubt / points.variance)
        curve = fit_curve(points.level, points.variance, error, white=white, step=step)
        return curve.replace(errors=np.hypot(curve.errors, _BENT_ERROR).tolist())
    level, variance, error = smooth.level, smooth.variance, smooth.relative_error
    # Float data is linear, so its noise goes on growing; a tone-curved image's levels off.
    at_white = variance[-1] * (1 if step else white / max(level[-1], np.sqrt(variance[-1])))
    ends = (int(level[0] > 0), int(level[-1] < white))
    return Curve(
        levels=np.pad(level, ends, constant_values=(0, white)).tolist(),
        variances=np.pad(variance, ends, constant_values=(variance[0], at_white)).tolist(),
        errors=np.pad(error, ends, constant_values=_UNMEASURED_ERROR).tolist(),
    )
