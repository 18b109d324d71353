"""One score map from the energies at all scales, so that one thinning gives connected lines.

A coarse scale finds fainter edges, but it rounds corners and spreads thin bars. So it counts only
where it sees more than the finer scale explains, and a finer one only where it sees anything.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from noisebench.edges.gradients import Energy
from noisebench.edges.pyramid import double_row, multiply_doubled
from noisebench.image.arrays import FloatArray, Image
from noisebench.kernels import in_bands, kernel

NOISE_ENERGY = {1: (2.0, 2.0), 3: (4.57, 2.85)}
"""By channels, the mean and standard deviation of the energy of noise alone.

A score, like each constant below, is an energy's excess over that mean in such deviations.
"""
COARSEST_FLOOR = 0.85


class Handover(NamedTuple):
    """How one scale shares the picture with the next coarser one."""

    floor: float
    """Taken off this scale's own score."""
    trust: float
    """The score of a pixel's surroundings at which its own counts half."""
    faint_ratio: float
    """By how much the coarser scale must outscore this one to count half, at a faint edge..."""
    strong_ratio: float
    """...and by how much more at a strong one."""
    strong: float
    """The score of the surroundings at which an edge is half way to strong."""
    weight: float
    """Of the coarser scale, where it counts in full."""


HANDOVERS = Handover(0.8, 3.0, 1.0, 17.0, 7.0, 0.8), Handover(0.3, 0.35, 2.25, 28.0, 8.0, 0.5)
_BENEFIT = 1.5  # Where neither scale sees much, the coarser one is given the benefit of the doubt.


def fuse(energies: Sequence[Energy], channels: int) -> FloatArray:
    """The score map, from `energies` that run from fine to coarse. They are overwritten."""
    mean, deviation = map(np.float32, NOISE_ENERGY[channels])
    coarsest = energies[-1].pixels
    excess = (np.abs(coarsest) - mean) / deviation - COARSEST_FLOOR
    scores = np.copysign(np.maximum(excess, 0), coarsest)
    for octave in reversed(range(len(HANDOVERS))):
        fine, coarse, rule = energies[octave], energies[octave + 1], HANDOVERS[octave]
        # The finer energy is spread wider, so that it also covers the coarser one's flanks.
        explained = cv2.GaussianBlur(cv2.pyrDown(fine.pooled), (3, 3), 0)
        admitted = cv2.GaussianBlur(coarse.pooled, (3, 3), 0)
        settings = np.array(rule, np.float32)
        _admit(explained.ravel(), admitted.ravel(), mean, deviation, settings)
        multiply_doubled(scores, admitted)
        scores = _add_coarser(fine, scores, mean, deviation, settings)
    return scores


def _add_coarser(
    fine: Energy, coarser: FloatArray, mean: np.float32, deviation: np.float32, rule: FloatArray
) -> FloatArray:
    surroundings = cv2.GaussianBlur(fine.pooled, (3, 3), 0)
    inputs = fine.pixels, surroundings, coarser, mean, deviation, rule
    in_bands(lambda start, stop: _merge(*inputs, start, stop), len(fine.pixels))
    return fine.pixels


@kernel
def _admit(
    fine: Image, coarse: Image, mean: np.float32, deviation: np.float32, rule: FloatArray
) -> None:
    """Replace the `coarse` energies by the weight that the coarser score is to have."""
    _, _, faint_ratio, strong_ratio, strong, weight = rule
    zero, one = np.float32(0), np.float32(1)
    for i in range(len(fine)):
        explained = max(fine[i] - mean, zero) / deviation
        needed = explained * (faint_ratio + strong_ratio * explained / (explained + strong))
        shortfall = needed / (max(coarse[i] - mean, zero) / deviation + np.float32(_BENEFIT))
        coarse[i] = weight / (one + shortfall * shortfall * shortfall)


@kernel
def _merge(
    energy: FloatArray,
    surroundings: Image,
    coarser: FloatArray,
    mean: np.float32,
    deviation: np.float32,
    rule: FloatArray,
    start: int,
    stop: int,
) -> None:
    """Turn `energy` into its own score plus the `coarser` one, which is half its size."""
    floor, trust, zero = mean + rule[0] * deviation, rule[1] * deviation, np.float32(0)
    line = np.empty(coarser.shape[1] + 2, np.float32)
    doubled = np.empty((3, 2 * coarser.shape[1]), np.float32)
    around, strength, direction = doubled[0], doubled[1], doubled[2]
    for y in range(start, stop):
        double_row(surroundings, y, np.float32(1), line, around)
        double_row(coarser, y, np.float32(-1), line, strength)
        double_row(coarser, y, np.float32(1), line, direction)
        row = energy[y]
        for x in range(len(row)):
            seen = max(around[x] - mean, zero)
            own = max(abs(row[x]) - floor, zero) * seen / ((seen + trust) * deviation)
            row[x] = np.copysign(own + strength[x], np.copysign(own, row[x]) + direction[x])
