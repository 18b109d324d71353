"""Whether neighboring pixels carry independent noise."""

from collections.abc import Sequence

import numpy as np

from noisebench.image.arrays import IntArray
from noisebench.measure.single.blocks import FINE_COUNTS, Blocks

_FLATTEST_SHARE = 0.3
_MAX_CHANNEL_CORRELATION = 0.3
_MAX_FALL = 1.15
"""Of the power from the last bands but one to the last, where white noise is level."""
_BLUR_LEAK = 0.03
"""Most of a blurred texture's middle power that reaches those bands."""


def flattest(blocks: Blocks) -> IntArray:
    """The usable blocks with the least coarse power."""
    candidates = np.flatnonzero(blocks.usable)
    count = int(np.ceil(_FLATTEST_SHARE * len(candidates)))
    return candidates[np.argsort(blocks.coarse[candidates])[:count]]


def is_white(channels: Sequence[Blocks], step: float) -> bool:
    """Whether the flattest blocks' spectrum levels off at a floor that the sensor put there.

    Demosaicing and compression leave it falling to the end, or down to the rounding error, and
    make the channels alike.
    """
    channels = [blocks for blocks in channels if blocks.usable.any()]
    if not all(_levels_off(blocks, step) for blocks in channels):
        return False
    if len(channels) < 3:
        return True
    flat = flattest(channels[1])
    red, green, blue = (np.sign(blocks.finest[-3:, flat]) for blocks in channels)
    # Signs, because a few strong edges would decide an ordinary correlation.
    agreement = max((red * green).mean(), (blue * green).mean())
    return bool(np.sin(np.pi / 2 * agreement) < _MAX_CHANNEL_CORRELATION + 3 / np.sqrt(red.size))


def _levels_off(blocks: Blocks, step: float) -> bool:
    flat = flattest(blocks)
    middle = blocks.middle[flat].mean()
    *_, before, last_but_one, last = blocks.fine[:, flat].mean(axis=1)
    if last < 1.8 * step**2 / 12 and middle > 1.5 * last:
        return False
    chance = 3 * np.sqrt(2 * blocks.overlap / (FINE_COUNTS[-1] * len(flat)))
    allowed = (_MAX_FALL + chance) * last + _BLUR_LEAK * max(middle - last, 0)
    return bool((before + last_but_one) / 2 < allowed)
