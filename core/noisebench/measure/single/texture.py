"""How much texture each block holds, and how much of it reaches the fine bands."""

import numpy as np

from noisebench.image.arrays import FloatArray
from noisebench.measure.single.blocks import FINE_COUNTS, FINE_DISTANCES, Blocks

_FALLOFFS = np.linspace(0.35, 0.85, 26)
_TYPICAL_FALLOFF = (0.55, 0.08)
"""Mean and spread of the factor by which texture falls from one frequency to the next."""
_SHAPE_ERROR = 0.1
"""How far texture departs from such a fall."""


def expected_texture(blocks: Blocks, noise: FloatArray) -> FloatArray:
    """Each block's texture in the middle band, in units of its noise, told by the coarse band."""
    coarse, middle = np.maximum(blocks.coarse / noise - 1, 0), blocks.middle / noise - 1
    weights = (coarse > 1) / (coarse + 3)
    reach = np.clip(weights @ middle / max(weights @ coarse, 1), 0.05, 1)
    # Fine stripes have no coarse power, but noise alone hardly ever doubles the middle band.
    return np.asarray(np.maximum(reach * coarse, middle - 1))


def falloff(blocks: Blocks, noise: FloatArray, texture: FloatArray) -> FloatArray:
    """The share of the middle band's texture that reaches each fine band.

    The spectrum of the mildly textured blocks is fitted as a constant plus a geometric fall.
    """
    knee = max(3, float(np.quantile(texture, 0.2)))
    weights = np.minimum(texture, 1) / (1 + (texture / knee) ** 2) + 1e-9
    weights /= weights.sum()
    fine, middle = blocks.fine @ (weights / noise), blocks.middle @ (weights / noise)
    excess = max(middle - fine[-1], 0.1)
    chance = 2 * blocks.overlap * (weights @ weights) * fine**2 / FINE_COUNTS
    error = np.sqrt(chance + (_SHAPE_ERROR * excess * _TYPICAL_FALLOFF[0] ** FINE_DISTANCES) ** 2)
    shapes = _FALLOFFS[:, None] ** FINE_DISTANCES
    # For each falloff: the constant and the amplitude, which should be near the middle band's.
    design = np.stack([np.ones_like(shapes), shapes], axis=-1) / error[:, None]
    anchor = np.array([1, 1]) / (2 * _SHAPE_ERROR * excess)
    design = np.concatenate([design, np.broadcast_to(anchor, (len(shapes), 1, 2))], axis=1)
    target = np.append(fine / error, middle * anchor[0])
    solutions = np.linalg.pinv(design) @ target
    misfit = (((design @ solutions[..., None])[..., 0] - target) ** 2).sum(axis=1)
    best = np.argmin(misfit + ((_FALLOFFS - _TYPICAL_FALLOFF[0]) / _TYPICAL_FALLOFF[1]) ** 2)
    constant, amplitude = solutions[best]
    scale = np.clip(amplitude / max(middle - constant, 0.1), 0.3, 1.3)
    return np.asarray(np.minimum(scale * shapes[best], 0.7))
