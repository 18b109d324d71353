"""Samples that pile up at a limit of the camera's range."""

import numpy as np

from noisebench.image.arrays import BoolArray, FloatArray, Image

MOST_LOST = 0.02
"""A level that lost more of its variance to clipping is left out; less is made up for."""


def variance_lost(clipped: FloatArray, variance: FloatArray, step: float) -> FloatArray:
    """The share of `variance` that clipping took, if the share `clipped` of samples is at a limit.

    Cutting a small share p off a normal law takes 1.8 p of its variance. Samples that were merely
    rounded to the last code lose nothing, and they are many where the noise spans few codes.
    """
    sigma = np.maximum(np.sqrt(variance.clip(0)), step / 2 + 1e-30)
    return np.asarray(1.8 * clipped * np.exp(-1.2 * step / sigma))


def near_a_limit(level: FloatArray, variance: FloatArray, memory: float, white: float) -> BoolArray:
    """Levels that may have clipped before a temporal denoiser, which hides the pile, saw them."""
    reach = 2.5 * np.sqrt(variance * (1 + memory) / (1 - memory))
    near = (level < reach) | (level > white - reach)
    return np.asarray(near & (near.mean() < 0.8))  # A picture that is all shadow has no other.


def count_clipped(stack: Image, white: float, step: float) -> tuple[FloatArray, FloatArray]:
    """Per pixel of `stack`, (frame, channel, ...), its samples at the low and at the high limit.

    Many cameras stop short of their nominal range, so a channel's extreme value is a limit too
    if samples pile up there.
    """
    low, high = np.zeros((2, *stack.shape[1:]), np.float32)
    for channel, values in enumerate(stack.swapaxes(0, 1)):
        least, most = values.min(axis=0), values.max(axis=0)
        bottom, top = least.min(), most.max()
        at_bottom, at_top = least == bottom, most >= min(top, white)
        if bottom == 0 or _piles_up(values[:, at_bottom].astype(float) - bottom, step):
            low[channel][at_bottom] = (values[:, at_bottom] == bottom).sum(axis=0)
        if top >= white or _piles_up(top - values[:, at_top].astype(float), step):
            high[channel][at_top] = (values[:, at_top] >= min(top, white)).sum(axis=0)
    return low, high


def _piles_up(distance: FloatArray, step: float) -> bool:
    """From `distance`, (frame, pixel), to the extreme, for the pixels that reach it."""
    # Each of these pixels was chosen for one sample at the extreme; only further ones are news.
    piled = (distance == 0).sum() - distance.shape[1]
    inside = distance[distance > 0]
    if piled < 20 or not inside.size:
        return bool(piled >= 20)
    # Noise of less than a code also favors one value, but then it stays within a code or two.
    return bool(piled > 2 * (inside == inside.min()).sum() and inside.max() > 2.5 * step)
