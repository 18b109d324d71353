"""Linking: a thinned edge is kept if the evidence along its whole length is enough."""

import numpy as np

from noisebench.edges.base import Edges
from noisebench.edges.rows import thin
from noisebench.image.arrays import BoolArray, FloatArray, IntArray
from noisebench.kernels import kernel

_RIDGE = 0.5  # The least score at which a chain goes on.
_MOST = 8.0  # What one pixel can add to a chain's evidence, so that specks do not count as lines.


def link(scores: FloatArray, *, significant: float, evidence: float) -> Edges:
    """The chains of maxima that hold a `significant` score, and whose scores sum to `evidence`."""
    ridges, above = thin(scores, ridge=_RIDGE, significant=significant)
    seeds = np.flatnonzero(ridges & above)
    kept = np.zeros(scores.shape, bool)
    _keep_chains(scores, np.pad(ridges, 1), seeds, evidence, kept, above)
    return Edges(kept, above)


@kernel
def _keep_chains(
    scores: FloatArray,
    waiting: BoolArray,
    seeds: IntArray,
    evidence: float,
    kept: BoolArray,
    above: BoolArray,
) -> None:
    """Mark chains in `kept` and `above`. `waiting` is the map of ridges, with an empty border."""
    width = scores.shape[1]
    chain = np.empty((scores.size + 1, 2), np.uint32)
    for seed in seeds:
        top, left = divmod(seed, width)
        if not waiting[top + 1, left + 1]:
            continue
        waiting[top + 1, left + 1] = False
        chain[0, 0], chain[0, 1] = top, left
        length, done, total = np.uint32(1), np.uint32(0), 0.0
        while done < length:
            y, x = chain[done, 0], chain[done, 1]
            done += np.uint32(1)
            total += min(abs(scores[y, x]), _MOST)
            for dy in range(3):
                for dx in range(3):
                    # A branch here could not be predicted: the slot is kept only for a ridge.
                    chain[length, 0], chain[length, 1] = y + dy - 1, x + dx - 1
                    length += np.uint32(waiting[y + dy, x + dx])
                    waiting[y + dy, x + dx] = False
        if total >= evidence:
            for index in range(length):
                y, x = chain[index, 0], chain[index, 1]
                kept[y, x] = above[y, x] = True
