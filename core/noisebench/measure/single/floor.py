"""The noise floor of one channel: variance against level, from under the texture.

Each fine band of each block counts by how little texture is expected in it, and what is expected
is subtracted. The expectation comes from other coefficients than those that are measured, so that
preferring flat blocks does not prefer quiet noise.
"""

from dataclasses import dataclass

import numpy as np

from noisebench.image.arrays import FloatArray, IntArray
from noisebench.measure.single.blocks import FINE_COUNTS, Blocks
from noisebench.measure.single.corrections import plausible_points, unclipped
from noisebench.measure.single.fit import Points, Scale, fit_smooth
from noisebench.measure.single.texture import expected_texture, falloff

_BINS = 20
_MIN_BLOCKS = 6
_PASSES = 3
_TINY = 1e-30
_TOLERATED_SHARE = 0.05
"""Of texture in a band's power, at which the band counts half."""
_LEFTOVER = 0.75
"""Standard error of the texture that is subtracted, as a share of it. Aliasing adds to it."""
_CERTAIN_ALIASING = 0.3
"""The part of a mosaic's possible aliasing that is subtracted; the rest only lowers weights."""
_STEPPED_LEAK = 0.1
"""Samples several pixels apart have no band that is free of texture."""


@dataclass(frozen=True)
class Floor:
    points: Points
    scale: Scale
    stepped: bool
    flat: IntArray
    """Grid indices of the blocks that hold noise and little else."""

    def joined(self, other: "Floor") -> "Floor":
        points = Points.join([self.points, other.points])
        scale = Scale.over(points.level, self.scale.high - self.scale.low)
        return Floor(points, scale, self.stepped, max(self.flat, other.flat, key=len))


def measure_floor(
    blocks: Blocks, step: float, *, stepped: bool = False, aliasing: float = 0
) -> Floor | None:
    """`None` if no level has enough blocks.

    In `stepped` blocks, samples lie several pixels apart. `aliasing` is the share of the texture
    that may reach even the last band.
    """
    if len(blocks) < _MIN_BLOCKS:
        return None
    scale = Scale.over(blocks.level, 16 * np.sqrt(np.quantile(blocks.fine[-1], 0.3)) + _TINY)
    bins = np.minimum(scale(blocks.level) * _BINS, _BINS - 1).astype(np.intp)

    def plausible(points: Points) -> Points:
        return plausible_points(points, scale, step) if stepped else points

    points = _first_guess(blocks, bins, 0.03 if stepped else 0.2)
    if not len(points.level):
        return None
    leftover = _LEFTOVER * (1 + aliasing)
    for _ in range(_PASSES):
        noise = fit_smooth(plausible(points), scale)(blocks.level)
        texture = expected_texture(blocks, noise)
        if stepped:
            leak, risk = np.zeros_like(FINE_COUNTS), np.full_like(FINE_COUNTS, _STEPPED_LEAK)
        else:
            leak = np.maximum(falloff(blocks, noise, texture), _CERTAIN_ALIASING * aliasing)
            risk = np.maximum(leak, aliasing)
        points, clipped = _binned(blocks, bins, noise, risk[:, None] * texture, leak, leftover)
        if not len(points.level):
            return None
    flat = (
        (texture < (2 if stepped else 0.5))
        & (blocks.fine.mean(axis=0) < 3 * noise)
        & (np.abs(blocks.clipped) < 0.1)
    )
    return Floor(plausible(unclipped(points, clipped, step)), scale, stepped, blocks.index[flat])


def _first_guess(blocks: Blocks, bins: IntArray, share: float) -> Points:
    """The finest power in the flattest `share` of each level's blocks."""
    power = blocks.fine[-3:].mean(axis=0)
    rows = []
    for index in np.flatnonzero(np.bincount(bins) >= _MIN_BLOCKS):
        members = np.flatnonzero(bins == index)
        count = max(_MIN_BLOCKS // 2, int(share * len(members)))
        flat = members[np.argsort(blocks.coarse[members])[:count]]
        variance = 1.1 * np.median(power[flat]) + _TINY
        roughness = np.clip(np.median(blocks.coarse[flat]) / variance - 1, 0, 5)
        error = 0.05 + count**-0.5 + 0.1 * roughness
        rows.append((blocks.level[flat].mean(), variance, variance * error, 0))
    return Points(*np.reshape(rows, (-1, 4)).T)


def _binned(
    blocks: Blocks,
    bins: IntArray,
    noise: FloatArray,
    share: FloatArray,
    leak: FloatArray,
    leftover: float,
) -> tuple[Points, FloatArray]:
    """A point per level, and its clipped share. `share` is texture over noise, by band."""
    weights = FINE_COUNTS[:, None] / (1 + (share / _TOLERATED_SHARE) ** 2)
    total = weights.sum(axis=0)
    weights /= total
    freedom = 1 / ((1 / FINE_COUNTS) @ weights**2)
    texture = (weights * share).sum(axis=0)
    power = (weights * blocks.fine).sum(axis=0)
    # Hot pixels and specks: far more fine power than noise and texture explain.
    total *= power < noise * (1 + 2 * texture) * (1 + 8 * np.sqrt(2 / freedom))
    clean = (weights * (blocks.fine - leak[:, None] * blocks.middle) / (1 - leak[:, None])).sum(
        axis=0
    )
    filled = np.bincount(bins, total > 0) >= _MIN_BLOCKS // 2
    sums = np.bincount(bins, total)[filled]

    def mean(values: FloatArray) -> FloatArray:
        return np.asarray(np.bincount(bins, total * values)[filled] / sums)

    variance = np.maximum(mean(clean), 0.3 * mean(power)) + _TINY
    size = np.maximum(mean(noise), 0.5 * variance)
    chance = size * np.sqrt(2 * blocks.overlap * mean(total / freedom) / sums)
    doubt = leftover * mean(texture * noise)
    points = Points(mean(blocks.level), variance, np.hypot(chance, doubt), doubt)
    return points, mean(blocks.clipped)
