"""Whether neighboring pixels carry independent noise."""

from collections.abc import Sequence

import numpy as np

from noisebench.measure.single.blocks import FINE_COUNTS, Blocks

_FLATTEST_SHARE = 0.3
_MAX_CHANNEL_CORRELATION = 0.3
_MAX_FALL = 1.15
"""Of the power from the two bands before the last to the last, where white noise is level."""
_BLUR_LEAK = 0.03
"""Most of a blurred texture's middle power that reaches those bands."""


def is_white(channels: Sequence[Blocks], step: float) -> bool:
    """Whether the flattest blocks' spectrum levels off at a floor that the sensor put there.

    Demosaicing and compression leave it falling to the end, or down to the rounding error, and
    make the channels alike.
    """
    if not all(len(blocks) and _levels_off(_flattest(blocks), step) for blocks in channels):
        return False
    return len(channels) == 1 or not any(_alike(channels[1], other) for other in channels[::2])


def _flattest(blocks: Blocks) -> Blocks:
    return blocks.take(np.argsort(blocks.coarse)[: int(np.ceil(_FLATTEST_SHARE * len(blocks)))])


def _levels_off(flat: Blocks, step: float) -> bool:
    middle = flat.middle.mean()
    *_, before, last_but_one, last = flat.fine.mean(axis=1)
    if last < 1.8 * step**2 / 12 and middle > 1.5 * last:
        return False
    chance = 3 * np.sqrt(2 * flat.overlap / (FINE_COUNTS[-1] * len(flat)))
    allowed = (_MAX_FALL + chance) * last + _BLUR_LEAK * max(middle - last, 0)
    return bool((before + last_but_one) / 2 < allowed)


def _alike(green: Blocks, other: Blocks) -> bool:
    flat = _flattest(green)
    _, ours, theirs = np.intersect1d(flat.index, other.index, return_indices=True)
    # Signs, because a few strong edges would decide an ordinary correlation.
    agreement = np.sign(flat.finest[-3:, ours]) * np.sign(other.finest[-3:, theirs])
    if not agreement.size:
        return False
    correlation = np.sin(np.pi / 2 * agreement.mean())
    return bool(correlation > _MAX_CHANNEL_CORRELATION + 3 / np.sqrt(agreement.size))
