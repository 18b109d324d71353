"""What clipping and processing do to the variance that was measured at each level."""

from statistics import NormalDist

import numpy as np

from noisebench.image.arrays import FloatArray
from noisebench.measure.single.fit import Points, Scale

_PROCESSED_ERROR = 0.2
"""Processed noise depends on more than the level: on color, and on the detail around it."""
_LEAST_PROCESSED = 0.25
"""In steps². Where a codec has wiped the noise out, it leaves terraces of a step instead."""
_STEEPEST = 8.0
"""Of the variance's logarithm along a `Scale`."""
_MAX_ABOVE_QUIET = 10.0
"""Times the variance of the quieter levels."""


def unclipped(points: Points, clipped: FloatArray, step: float) -> Points:
    """What the points would be had the signed share `clipped` not hit a limit, for normal noise."""
    normal = NormalDist()
    shifts, kept = np.zeros((2, len(clipped)))
    for index, (share, variance) in enumerate(zip(clipped, points.variance, strict=True)):
        # Rounding puts samples at the limit from half a step inside it.
        z = -normal.inv_cdf(max(abs(share), 1e-9)) + min(step / 2 / np.sqrt(variance), 5)
        lost = normal.pdf(z) - z * normal.cdf(-z)
        kept[index] = normal.cdf(z) - z * lost - lost**2
        shifts[index] = np.copysign(lost * np.sqrt(variance / kept[index]), share)
    level, variance = points.level + shifts, points.variance / kept
    error = np.hypot(points.error / kept, 0.5 * (variance - points.variance))
    return Points(*np.array([level, variance, error, points.doubt])[:, np.argsort(level)])


def plausible_points(points: Points, scale: Scale, step: float) -> Points:
    """The points of a processed image, without the levels that have no flat area.

    Between samples far apart, fine texture is as white as noise; only its size betrays it.
    """
    variance = np.maximum(points.variance, _LEAST_PROCESSED * step**2)
    own = np.minimum(points.error / points.variance, 1)
    x, y = scale(points.level), np.log(variance)
    # Photon noise grows with the level, and in float data that spans decades a pattern does too.
    signal = np.log(np.maximum(points.level, np.sqrt(variance)))
    growth = (1 if step else 2) * np.maximum(signal[:, None] - signal, 0)
    reach = np.maximum(_STEEPEST * np.abs(x[:, None] - x), growth)
    envelope = (y + 2 * np.hypot(own, _PROCESSED_ERROR) + reach).min(axis=1)
    grown, weights = y + growth, np.broadcast_to(np.hypot(own, 0.02) ** -2, growth.shape)
    best_known = np.quantile(grown, 0.5, axis=1, weights=weights, method="inverted_cdf")
    ceiling = np.minimum(np.quantile(grown, 0.25, axis=1), best_known) + np.log(_MAX_ABOVE_QUIET)
    error = np.hypot(own, _PROCESSED_ERROR) * variance
    doubt = np.hypot(np.minimum(points.doubt, variance), _PROCESSED_ERROR * variance)
    kept = y <= np.minimum(envelope, ceiling)
    return Points(*np.array([points.level, variance, error, doubt])[:, kept])
