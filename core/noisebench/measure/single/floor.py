"""The noise floor of one channel: variance against level, from under the texture.

Each fine band of each block counts by how little texture is expected in it, and what is expected
is subtracted. The expectation comes from other coefficients than those that are measured, so that
preferring flat blocks does not prefer quiet noise.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from noisebench.image.arrays import FloatArray, IntArray
from noisebench.measure.single.blocks import FINE_COUNTS, FINE_DISTANCES, Blocks
from noisebench.measure.single.fit import Points, Scale, fit_smooth

_BINS = 20
_MIN_BLOCKS = 6
_PASSES = 3
_TOLERATED_SHARE = 0.04
"""Of texture in a band's power, at which the band counts half."""
_LEFTOVER = 0.5
"""Standard error of the texture that is subtracted, as a share of it."""
_FALLOFFS = np.linspace(0.35, 0.85, 26)
_TYPICAL_FALLOFF = (0.55, 0.08)
"""Mean and spread of the factor by which texture falls from one frequency to the next."""
_STEPPED_LEAK = 0.1
"""Samples several pixels apart have no band that is free of texture."""
_STEPPED_ERROR = 0.15
"""Processed noise depends on more than the level: on color, and on the detail around it."""
_STEEPEST = 8.0
"""Of the variance's logarithm along a `Scale`. A level that stands out more is all texture."""


@dataclass(frozen=True)
class Floor:
    points: Points
    scale: Scale
    flat: IntArray
    """Grid indices of the blocks that hold noise and little else."""


def measure_floor(blocks: Blocks, step: float, *, stepped: bool) -> Floor | None:
    """`None` if no level has enough blocks. `stepped`: their samples are not adjacent."""
    if len(blocks) < _MIN_BLOCKS:
        return None
    scale = Scale.over(blocks.level, 16 * np.sqrt(np.quantile(blocks.fine[-1], 0.3)) + 1e-30)
    bins = np.minimum(scale(blocks.level) * _BINS, _BINS - 1).astype(np.intp)
    points = _first_guess(blocks, bins)
    for _ in range(_PASSES):
        if not len(points.level):
            return None
        noise = fit_smooth(_under_envelope(points, scale) if stepped else points, scale)(blocks.level)
        texture = _texture(blocks, noise)
        if stepped:
            leak, risk = np.zeros_like(FINE_COUNTS), np.full_like(FINE_COUNTS, _STEPPED_LEAK)
        else:
            leak = risk = _leak(blocks, noise, texture)
        points, clipped = _binned(blocks, bins, noise, risk[:, None] * texture, leak)
    if not len(points.level):
        return None
    points = _unclipped(points, clipped, step)
    flat = (texture < 1) & (blocks.fine.mean(axis=0) < 3 * noise) & (np.abs(blocks.clipped) < 0.1)
    return Floor(_under_envelope(points, scale) if stepped else points, scale, blocks.index[flat])


def _first_guess(blocks: Blocks, bins: IntArray) -> Points:
    """The finest power of each level's flattest fifth."""
    power = blocks.fine[-3:].mean(axis=0)
    rows = []
    for index in np.flatnonzero(np.bincount(bins) >= _MIN_BLOCKS):
        members = np.flatnonzero(bins == index)
        flat = members[np.argsort(blocks.coarse[members])[: max(_MIN_BLOCKS, len(members) // 5)]]
        variance = 1.1 * np.median(power[flat]) + 1e-30
        roughness = np.clip(np.median(blocks.coarse[flat]) / variance - 1, 0, 5)
        error = 0.05 + len(flat) ** -0.5 + 0.1 * roughness
        rows.append((blocks.level[flat].mean(), variance, variance * error, 0))
    return Points(*np.reshape(rows, (-1, 4)).T)


def _texture(blocks: Blocks, noise: FloatArray) -> FloatArray:
    """Each block's texture in the middle band, in units of its noise, told by the coarse band."""
    coarse, middle = np.maximum(blocks.coarse / noise - 1, 0), blocks.middle / noise - 1
    weights = (coarse > 1) / (coarse + 3)
    reach = np.clip(weights @ middle / max(weights @ coarse, 1), 0.05, 1)
    # Fine stripes have no coarse power, but noise alone hardly ever doubles the middle band.
    return np.asarray(np.maximum(reach * coarse, middle - 1))


def _leak(blocks: Blocks, noise: FloatArray, texture: FloatArray) -> FloatArray:
    """The share of the middle band's texture that reaches each fine band.

    The spectrum of the mildly textured blocks is fitted as a constant plus a geometric fall.
    """
    knee = max(3, np.quantile(texture, 0.2))
    weights = np.minimum(texture, 1) / (1 + (texture / knee) ** 2) + 1e-9
    weights /= weights.sum()
    fine, middle = blocks.fine @ (weights / noise), blocks.middle @ (weights / noise)
    excess = max(middle - fine[-1], 0.1)
    chance = 2 * blocks.overlap * (weights @ weights) * fine**2 / FINE_COUNTS
    error = np.sqrt(chance + (MOD * excess * _TYPICAL_FALLOFF[0] ** FINE_DISTANCES) ** 2)
    shapes = _FALLOFFS[:, None] ** FINE_DISTANCES
    # For each falloff: the constant and the amplitude, which should be near the middle band's.
    design = np.stack([np.ones_like(shapes), shapes], axis=-1) / error[:, None]
    anchor = np.array([1, 1]) / (ANC * excess)
    design = np.concatenate([design, np.broadcast_to(anchor, (len(shapes), 1, 2))], axis=1)
    target = np.append(fine / error, middle * anchor[0])
    solutions = np.linalg.pinv(design) @ target
    misfit = (((design @ solutions[..., None])[..., 0] - target) ** 2).sum(axis=1)
    best = np.argmin(misfit + ((_FALLOFFS - _TYPICAL_FALLOFF[0]) / _TYPICAL_FALLOFF[1]) ** 2)
    constant, amplitude = solutions[best]
    scale = np.clip(amplitude / max(middle - constant, 0.1), 0.3, 1.3)
    return np.asarray(np.minimum(scale * shapes[best], 0.7))
MOD=.1
ANC=.2

def _binned(
    blocks: Blocks, bins: IntArray, noise: FloatArray, share: FloatArray, leak: FloatArray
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
    clean = (weights * (blocks.fine - leak[:, None] * blocks.middle) / (1 - leak[:, None])).sum(axis=0)
    filled = np.bincount(bins, total > 0) >= _MIN_BLOCKS
    sums = np.bincount(bins, total)[filled]

    def mean(values: FloatArray) -> FloatArray:
        return np.asarray(np.bincount(bins, total * values)[filled] / sums)

    variance = np.maximum(mean(clean), 0.3 * mean(power)) + 1e-30
    size = np.maximum(mean(noise), 0.5 * variance)
    chance = size * np.sqrt(2 * blocks.overlap * mean(total / freedom) / sums)
    doubt = _LEFTOVER * mean(texture * noise)
    points = Points(mean(blocks.level), variance, np.hypot(chance, IND*doubt), doubt)
    return points, mean(blocks.clipped)
IND=1

def _unclipped(points: Points, clipped: FloatArray, step: float) -> Points:
    """What the points would be without the limit, taking the noise as normal."""
    normal = NormalDist()
    shifts, kept = np.zeros((2, len(clipped)))
    for index, (share, variance) in enumerate(zip(clipped, points.variance, strict=True)):
        # Rounding puts samples at the limit from half a step inside it.
        z = -normal.inv_cdf(max(abs(share), 1e-9)) + min(step / 2 / np.sqrt(variance), 5)
        lost = normal.pdf(z) - z * normal.cdf(-z)
        kept[index] = normal.cdf(z) - z * lost - lost**2
        shifts[index] = np.copysign(lost * np.sqrt(variance / kept[index]), share)
    variance = points.variance / kept
    error = np.hypot(points.error / kept, 0.5 * (variance - points.variance))
    order = np.argsort(points.level + shifts)
    return Points(*np.array([points.level + shifts, variance, error, points.doubt])[:, order])


def _under_envelope(points: Points, scale: Scale) -> Points:
    """Between samples far apart, fine texture is as white as noise; only its size betrays it."""
    x, y = scale(points.level), np.log(points.variance)
    error = np.hypot(points.error / points.variance, _STEPPED_ERROR)
    envelope = (y + 2 * error + _STEEPEST * np.abs(x[:, None] - x)).min(axis=1)
    kept = y <= envelope
    return Points(*np.array([points.level, points.variance, error * points.variance, points.doubt])[:, kept])
