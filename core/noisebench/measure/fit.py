"""The Intensity-Skellam line through measured points."""

from collections.abc import Sequence

import numpy as np

from noisebench.errors import MeasurementError
from noisebench.model.noise import ChannelNoise, Point


def fit_points(
    name: str, points: Sequence[Point], *, step: float, black_level: float | None = None
) -> ChannelNoise:
    """The weighted line through `points`."""
    if len(points) < 2:
        raise MeasurementError("Too few levels were measured. Show the camera a chart.")
    level, variance, error = np.array([(p.level, p.variance, p.error) for p in points]).T
    design = np.stack([level, np.ones_like(level)], axis=1) / error[:, None]
    covariance = np.linalg.pinv(design.T @ design)
    slope, intercept = covariance @ design.T @ (variance / error)
    if slope < 0:
        slope, intercept = 0.0, variance.mean()
    return ChannelNoise(
        name=name,
        slope=slope,
        intercept=intercept,
        slope_error=covariance[0, 0] ** 0.5,
        intercept_error=covariance[1, 1] ** 0.5,
        error_covariance=covariance[0, 1],
        floor=max(slope * (black_level or 0) + intercept, step**2 / 12, 1e-12),
        measured=(level.min(), level.max()),
        points=tuple(points),
    )
