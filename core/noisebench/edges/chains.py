"""Linking: a thinned edge is kept if the evidence along its whole length is enough."""

import cv2
import numpy as np

from noisebench.edges.base import Edges
from noisebench.edges.rows import GRADES, thin
from noisebench.image.arrays import BoolArray, FloatArray, IntArray
from noisebench.kernels import kernel

_RIDGE = 0.8  # The least score at which a chain goes on.
_MOST = 13  # What one pixel can add to a chain's evidence, so that specks do not count as lines.


def link(scores: FloatArray, *, significant: float, evidence: float) -> Edges:
    """The chains of maxima that hold a `significant` score, and whose scores sum to `evidence`."""
    ridges, above = thin(scores, ridge=_RIDGE, significant=significant, top=_MOST * GRADES)
    waiting = cv2.copyMakeBorder(ridges, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    seeds = np.flatnonzero(waiting >= round(min(significant, _MOST) * GRADES))
    kept = np.zeros(waiting.shape, bool)
    _keep_chains(waiting.ravel(), waiting.shape[1], seeds, evidence * GRADES, kept.ravel())
    mask = ridges.view(bool)
    mask[:] = kept[1:-1, 1:-1]
    above |= mask
    return Edges(mask, above)


@kernel
def _keep_chains(
    waiting: IntArray, width: int, seeds: IntArray, evidence: float, kept: BoolArray
) -> None:
    """Follow the ridges in `waiting`, a flattened map of grades with an empty border."""
    chain = np.empty(len(waiting), np.uint64)
    for seed in seeds:
        total = np.int64(waiting[seed])
        if not total:
            continue
        waiting[seed], chain[0] = 0, seed
        length, done = np.uint64(1), np.uint64(0)
        while done < length:
            here = np.int64(chain[done])
            done += np.uint64(1)
            for offset in (-width - 1, -width, 1 - width, -1, 1, width - 1, width, width + 1):
                # A branch here could not be predicted: the slot is kept only for a ridge.
                neighbor = np.uint64(here + offset)
                grade, waiting[neighbor], chain[length] = waiting[neighbor], 0, neighbor
                length += np.uint64(grade > 0)
                total += grade
        if total >= evidence:
            for index in chain[:length]:
                kept[index] = True
