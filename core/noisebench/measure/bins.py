"""Pixels sorted into bins by their level."""

import numpy as np

from noisebench.image.arrays import BoolArray, FloatArray, IntArray

LEVEL_BINS = 40


def level_bins(key: FloatArray, low: float, high: float, count: int = LEVEL_BINS) -> IntArray:
    """Bins that narrow toward `low`, where the variance changes fastest."""
    position = np.clip((key - low) / (high - low + 1e-30), 0, 1)
    warped = (np.sqrt(position + 0.01) - 0.1) / (np.sqrt(1.01) - 0.1)
    return np.asarray(np.clip(warped * count, 0, count - 1), np.intp)


def bin_mean(values: FloatArray, bins: IntArray, use: BoolArray) -> FloatArray:
    """Per bin, the mean of the `values` in `use`; 0 if there are none."""
    used = np.where(use, bins, LEVEL_BINS).ravel()
    counts = np.bincount(used, minlength=LEVEL_BINS + 1)
    return (np.bincount(used, values.ravel(), LEVEL_BINS + 1) / np.maximum(counts, 1))[:-1]


def homes(bins: IntArray, use: BoolArray, level: FloatArray, doubt: FloatArray) -> IntArray:
    """Per bin, itself, or a far fuller one from which noise alone may have sent its pixels.

    `doubt` is the variance of each `level`. Behind a tone curve, the pixels that came out darkest
    are also those that varied most.
    """
    count = np.bincount(bins[use], minlength=LEVEL_BINS)
    level, doubt = (bin_mean(values, bins, use) for values in (level, doubt))
    near = np.square(level[:, None] - level) < 16 * doubt
    fullest = np.argmax(near * count, axis=1)
    is_stray = near.any(axis=1) & (count < count[fullest] / 8)
    return np.where(is_stray, fullest, np.arange(LEVEL_BINS))
