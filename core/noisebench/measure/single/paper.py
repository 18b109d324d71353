"""The published single-image procedure (Hwang et al. 2007, section 3.2).

The paper leaves open the histogram's bins, "close to the peak" and RANSAC's tolerance. Here they
scale with the data, so that the procedure means the same at any bit depth.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from noisebench.errors import MeasurementError
from noisebench.image.arrays import BoolArray, FloatArray, Image
from noisebench.model.noise import ChannelNoise, Point

PATCHES = 1000
SIDE = 19
_SEED = 0
_TRIALS = 500
_TOLERANCE = 0.2
"""Of the median Skellam parameter: about two standard errors of one flat patch."""


def patch_parameters(patches: FloatArray) -> tuple[FloatArray, FloatArray]:
    """μ1 and μ2 of `(n, side, side)` patches, from neighbors' differences (eq. 7-8, 11-12)."""
    across, down = (np.diff(patches, axis=axis).reshape(len(patches), -1) for axis in (2, 1))
    differences = np.concatenate([across, down], axis=1)
    mean, variance = differences.mean(axis=1), differences.var(axis=1)
    return (variance + mean) / 2, (variance - mean) / 2


def near_peak(means: FloatArray) -> BoolArray:
    """The patches whose Skellam mean lies in the histogram's peak or in a bin beside it."""
    low, high = np.quantile(means, (0.25, 0.75))
    width = 2 * (high - low) / len(means) ** (1 / 3)  # Freedman and Diaconis's rule.
    bins = np.rint(means / (width or 1.0))
    values, counts = np.unique(bins, return_counts=True)
    return np.asarray(np.abs(bins - values[counts.argmax()]) <= 1)


def consensus(level: FloatArray, mu: FloatArray, rng: np.random.Generator) -> BoolArray:
    """RANSAC: the largest set of points near a line through two of them."""
    a, b = rng.integers(len(level), size=(2, _TRIALS))
    run = level[b] - level[a]
    slope = np.divide(mu[b] - mu[a], run, out=np.zeros(_TRIALS), where=run != 0)
    lines = mu[a, None] + slope[:, None] * (level - level[a, None])
    inliers = np.abs(mu - lines) <= _TOLERANCE * np.median(mu)
    return np.asarray(inliers[inliers.sum(axis=1).argmax()])


def published_line(name: str, plane: Image, step: float) -> ChannelNoise:
    rng = np.random.default_rng(_SEED)
    view = sliding_window_view(plane, (SIDE, SIDE))
    patches = view[tuple(rng.integers(size, size=PATCHES) for size in view.shape[:2])]
    patches = patches[np.isfinite(patches).all(axis=(1, 2))].astype(np.float64)
    if len(patches) < 3:
        raise MeasurementError(f"Channel {name} is not finite. Use an image with fewer NaNs.")
    mu1, mu2 = patch_parameters(patches)
    kept = near_peak(mu1 - mu2)
    level, mu = patches.mean(axis=(1, 2))[kept], (mu1 + mu2)[kept] / 2
    inliers = consensus(level, mu, rng)
    level, mu = level[inliers], mu[inliers]
    if len(level) < 3 or np.ptp(level) == 0 or not mu.any():
        raise MeasurementError(
            f"The patches that the paper's method chose in channel {name} show no noise, or are "
            "clipped. Use the default method, or another image."
        )
    (slope, intercept), covariance = np.polyfit(level, mu, 1, cov=True)
    if slope < 0:  # No profile can hold a line that falls to a negative variance.
        slope, intercept = 0.0, mu.mean()
    return ChannelNoise(
        name=name,
        slope=slope,
        intercept=intercept,
        slope_error=np.sqrt(covariance[0, 0]),
        intercept_error=np.sqrt(covariance[1, 1]),
        error_covariance=covariance[0, 1],
        floor=max(intercept, step**2 / 12 or 1e-3 * mu.mean()),
        measured=(level.min(), level.max()),
        points=tuple(
            Point(level=x, variance=y, error=_TOLERANCE / 2 * y)
            for x, y in zip(level, mu, strict=True)
        ),
    )
