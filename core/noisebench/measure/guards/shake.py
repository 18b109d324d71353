"""What is left of vibration on steep pixels, once its time courses are taken out."""

import numpy as np

from noisebench.image.arrays import BoolArray, FloatArray, IntArray
from noisebench.measure.bins import bin_mean

_RISKS = 0.5, 2, 8, 32, 128, np.inf
_LEAST_CALM = 2500  # Pixels.
_MOST_EXCESS = 0.01  # Of the variance.


def calmest(
    risk: FloatArray, variance: FloatArray, level: FloatArray, bins: IntArray, use: BoolArray
) -> BoolArray:
    """The least shaken pixels that span most levels, and any further ones that agree with them.

    `risk` is the variance that shaking first added to a pixel, over that of its noise.
    """

    def filled(pixels: BoolArray) -> IntArray:
        return np.flatnonzero(np.bincount(bins[pixels]) >= 30)

    def span(pixels: BoolArray) -> int:
        return int(np.ptp(found)) if len(found := filled(pixels)) >= 4 else 0

    needed, choices = 0.7 * span(use), (use & (risk < limit) for limit in _RISKS)
    calm = next((c for c in choices if c.sum() >= _LEAST_CALM and span(c) >= needed), use)
    for wider in choices:
        known = filled(calm)
        levels, variances = (bin_mean(values, bins, calm)[known] for values in (level, variance))
        added = wider & ~calm & (level > levels[0]) & (level < levels[-1])
        expected = np.interp(level[added], levels, variances) + 1e-30
        if not added.any() or np.mean(variance[added] / expected) > 1 + _MOST_EXCESS:
            break
        calm = wider
    return calm


def without_shake(
    variance: FloatArray,
    steepness: FloatArray,
    level: FloatArray,
    bins: IntArray,
    use: BoolArray,
    shakes: bool,
) -> tuple[BoolArray, FloatArray]:
    """Leave out steep pixels if they vary more than flat ones of the same level, and only then.

    In a microscope's image they are the only bright ones.
    """
    expected = bin_mean(variance, bins, use).astype(np.float32)[bins]
    expected = np.maximum(expected, np.float32(1e-6 * variance.mean() + 1e-18))
    steep, brighter, noisier = (
        (values - bin_mean(values, bins, use).astype(np.float32)[bins]) * use / expected
        for values in (steepness, level, variance)
    )
    # Even within a bin, a steep pixel may be noisier only because it is brighter.
    steep -= brighter * (
        np.vdot(steep, brighter) / (np.vdot(brighter, brighter) + np.float32(1e-30))
    )
    leverage, excess = float(np.vdot(steep, steep)), float(np.vdot(steep, noisier))
    if excess <= (3 if shakes else 8) * np.linalg.norm(steep * noisier):
        return use, variance
    added = np.float32(excess / leverage) * steepness
    share = added / expected
    limit = np.clip(np.quantile(share[use], 0.25), 0.02, 0.15)
    return use & (share <= limit), variance - added * (share <= limit)
