"""From each channel's noise floor to its line or curve."""

from collections.abc import Sequence

import numpy as np

from noisebench.measure.single.fit import Line, Points, Smooth, fit_line, fit_smooth, line_holds
from noisebench.measure.single.floor import Floor
from noisebench.model.curve import Curve
from noisebench.model.noise import ChannelNoise, Point

Fit = tuple[Line, Smooth | None]
"""A line, and the curve that replaces it if it fails."""

_SHARED_LINE_MISFIT = 16.0
_UNMEASURED_ERROR = 0.5
"""Of a curve at the ends of the range, where it is only carried on."""


def fit_floor(floor: Floor, black: float) -> Fit:
    line, smooth = fit_line(floor.points, black), fit_smooth(floor.points, floor.scale)
    return line, None if line_holds(line, smooth, floor.points) else smooth


def fit_together(floors: Sequence[Floor], black: float) -> list[Fit]:
    """One line for all channels if they agree on it, as those of a bare sensor do."""
    fits = [fit_floor(floor, black) for floor in floors]
    shared = fit_line(Points.join([floor.points for floor in floors]), black)
    loss = sum(
        floor.points.misfit(shared(floor.points.level))
        - floor.points.misfit((curve or line)(floor.points.level))
        for floor, (line, curve) in zip(floors, fits, strict=True)
    )
    agree = len(floors) > 1 and loss < _SHARED_LINE_MISFIT * (len(floors) - 1)
    return [(shared, None)] * len(floors) if agree else fits


def fit_mosaic(greens: Floor, planes: Sequence[Floor], black: float) -> tuple[list[Floor], list[Fit]]:
    """The greens' fit for all four channels, but for a red or blue that clearly differs.

    A single color's plane holds much more texture than the greens together. How far the two green
    planes read above them shows how much.
    """
    line, curve = fit = fit_floor(greens, black)

    def gap(points: Points) -> tuple[float, float]:
        expected = np.maximum((curve or line)(points.level), 0.1 * points.variance)
        weights = (expected / np.hypot(points.error, points.doubt)) ** 2
        mean = np.average(points.variance / expected - 1, weights=weights)
        doubt = np.average(points.doubt / expected, weights=weights)
        return float(mean), float(np.hypot(weights.sum() ** -0.5, doubt))

    gaps = [gap(plane.points) for plane in planes]
    tolerance = 0.08 + 2 * max(abs(gaps[1][0]), abs(gaps[2][0]))
    own = [abs(mean) > tolerance + 3 * error for mean, error in gaps]
    floors = [plane if differs else greens for plane, differs in zip(planes, own, strict=True)]
    return floors, [fit if floor is greens else fit_floor(floor, black) for floor in floors]


def channel_noise(name: str, floor: Floor, fit: Fit, white: float, step: float) -> ChannelNoise:
    """The temporal noise, which leaves out the pattern of gains that one frame also holds."""
    (line, smooth), points = fit, floor.points
    pattern = 0 if smooth else line.pattern * (points.level - line.black) ** 2
    variances = np.maximum(points.variance - pattern, 0)
    errors = np.hypot(points.error, points.doubt)
    # Where the line reaches zero, it cannot be told from its own error.
    zero = np.array([max(-line.intercept / line.slope, 0) if line.slope else 0, 1])
    unresolved = min(np.sqrt(zero @ line.covariance @ zero), 0.5 * points.variance.min())
    least = smooth.variance.min() if smooth else max(line(np.float64(line.black)), unresolved)
    return ChannelNoise(
        name=name,
        slope=line.slope,
        intercept=line.intercept,
        slope_error=np.sqrt(line.covariance[0, 0]),
        intercept_error=np.sqrt(line.covariance[1, 1]),
        error_covariance=line.covariance[0, 1],
        floor=max(least, step**2 / 12),
        measured=(points.level[0], points.level[-1]),
        curve=_curve(smooth, white) if smooth else None,
        points=tuple(
            Point(level=level, variance=variance, error=error)
            for level, variance, error in zip(points.level, variances, errors, strict=True)
        ),
    )


def _curve(smooth: Smooth, white: float) -> Curve:
    ends = (int(smooth.level[0] > 0), int(smooth.level[-1] < white))
    return Curve(
        levels=tuple(np.pad(smooth.level, ends, constant_values=(0, white))),
        variances=tuple(np.pad(smooth.variance, ends, mode="edge")),
        errors=tuple(np.pad(smooth.relative_error, ends, constant_values=_UNMEASURED_ERROR)),
    )
