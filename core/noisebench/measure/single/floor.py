"""The noise floor of one channel: variance against level, from under the texture."""

from collections.abc import Callable

import numpy as np

from noisebench.image.arrays import FloatArray, IntArray
from noisebench.measure.single.blocks import FINE_COUNTS, Blocks
from noisebench.measure.single.fit import Points, Scale, fit_smooth

BINS = 20
_MIN_BLOCKS = 6
_CLIP_MARGIN = 2.3
"""Standard deviations between a level and a limit. Nearer, clipping takes 2% of the variance."""
TOL=0.06
SYS=0.4
OUT=3.0
SMIN=0.0

def measure_floor(
    blocks: Blocks, scale: Scale, limits: tuple[float, float], *, stepped: bool
) -> Points | None:
    keep = np.flatnonzero(blocks.usable)
    level, coarse, middle = blocks.level[keep], blocks.coarse[keep], blocks.middle[keep]
    fine, power = blocks.fine[:, keep], blocks.noise_power[keep]
    bins = np.minimum(scale(level) * BINS, BINS - 1).astype(np.intp)
    points = _first_guess(bins, level, coarse, power if stepped else fine[-2:].mean(axis=0))
    for _ in range(3):
        if points is None:
            return None
        noise = fit_smooth(points, scale)(level)
        excess = np.maximum(coarse / noise - 1, 0)
        some = excess > 1
        reach = np.sum((middle / noise - 1)[some] / (excess[some] + 3)) / max(np.sum(excess[some] / (excess[some] + 3)), 1)
        texture = np.maximum(np.clip(reach, 0.05, 1) * excess, middle / noise - 2)
        if stepped:
            leak = np.zeros(len(fine))
            risk = np.full(len(fine), 0.25)
        else:
            weight = 1 / (1 + texture / 3) ** 2
            z = weight * (texture - np.average(texture, weights=weight)) / noise
            leak = np.clip(fine @ z / max(middle @ z, 1e-9), 0, 0.6)
            leak = np.minimum.accumulate(leak)
            risk = np.maximum(leak, 0.1 * 0.4 ** np.arange(len(fine)))
        share = risk[:, None] * texture
        weights = FINE_COUNTS[:, None] / (1 + (share / TOL) ** 2)
        clean = (fine - leak[:, None] * middle) / (1 - leak[:, None])
        total = weights.sum(axis=0)
        ratio = (weights * fine).sum(axis=0) / total / noise
        margin = _CLIP_MARGIN * np.sqrt(noise)
        ok = (level > limits[0] + margin) & (level < limits[1] - margin)
        dof = total**2 / (weights**2 / FINE_COUNTS[:, None]).sum(axis=0)
        ok &= ratio < 1 + 8 * np.sqrt(2 / dof) + (weights * share).sum(axis=0) / total
        def add(values):
            return np.bincount(bins, values * ok, BINS)
        w = add(total)
        good = add(1.0) >= _MIN_BLOCKS
        if not good.any():
            return None
        w = np.where(good, w, 1)
        variance = add((weights * clean).sum(axis=0)) / w
        expected = add(total * noise) / w
        chance = 2 * blocks.overlap * add(total**2 / dof) / w**2
        doubt = SYS * add((weights * share).sum(axis=0)) / w
        points = Points(
            (add(total * level) / w)[good],
            np.maximum(variance, 0.3 * expected)[good],
            (np.maximum(expected, 0.5 * variance) * np.sqrt(chance + doubt**2))[good],
        )
    return points


def _first_guess(bins, level, coarse, power):
    rows = []
    for index in range(BINS):
        members = np.flatnonzero(bins == index)
        if len(members) >= _MIN_BLOCKS:
            flat = members[np.argsort(coarse[members])[: max(_MIN_BLOCKS, len(members) // 5)]]
            variance = np.median(power[flat]) * 1.1
            texture = max(np.median(coarse[flat]) / variance - 1, 0)
            rows.append((level[flat].mean(), variance, variance * (0.05 + 1 / np.sqrt(len(flat)) + min(0.1 * texture, 0.5))))
    return Points(*np.array(rows).T) if rows else None
