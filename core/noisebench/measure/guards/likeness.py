"""Demosaicing, filtering and compression: noise that pixels or channels share."""

from itertools import combinations

import numpy as np

from noisebench.image.arrays import BoolArray, FloatArray


def likeness(noise: FloatArray) -> tuple[float, float, FloatArray, float]:
    """A `Bench`'s `neighbors`, `seams` and `channels`, and the share of the noise that rows share.

    `noise` is equally strong everywhere.
    """
    power = np.einsum("tcnyx,tcnyx->c", noise, noise).astype(float) + 1e-30
    side = noise.shape[-1]
    neighbors, seams, far = [], [], []
    for oriented in (noise, noise.swapaxes(3, 4)):
        lines = oriented.reshape(-1, side)
        correlation = lines.T @ lines * side / power.sum()
        # Row noise makes far pixels as alike as near ones, and is no sign of processing.
        far.append(np.diagonal(correlation, side // 2).mean())
        adjacent = np.diagonal(correlation, 1) - far[-1]
        neighbors.append(adjacent.mean())
        # Tiles lie on a codec's grid. Only odd pairs are compared, since demosaicing alternates.
        seams.append(adjacent[[3, 5, 9, 11]].mean() - adjacent[7] if side == 16 else 0)
    channels = [
        np.vdot(noise[:, a], noise[:, b]) / np.sqrt(power[a] * power[b])
        for a, b in combinations(range(3), 2)
        if len(power) == 3
    ]
    row_share = max(float(far[0] - far[1]), 0)
    return float(max(neighbors, key=abs)), float(min(seams)), np.array(channels), row_share


def smooth_changes(
    squares: FloatArray, products: FloatArray, freedom: float
) -> tuple[FloatArray, BoolArray]:
    """Per tile, how alike adjacent pixels change, and whether far more so than in other tiles.

    Whatever moves is seen through a lens, so it is smoother than the camera's noise. The arguments
    are those of `Sums`.
    """
    power = squares.sum(axis=(0, 2, 3)) + 1e-100
    alike = products.sum(axis=0) / power
    usual = np.median(alike)
    chance = np.sqrt(np.square(squares).sum(axis=(0, 2, 3)) / freedom) / power
    spread = max(7 * np.median(np.abs(alike - usual)), 0.15 * (1 - usual))
    margin = np.maximum(min(spread, 0.6 * (1 - usual)), 4 * chance)
    return alike, alike > usual + margin
