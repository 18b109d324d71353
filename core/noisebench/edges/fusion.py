"""One score map from the energies at all scales, so that one thinning gives connected lines.

A coarse scale finds fainter edges, but it rounds corners and spreads thin bars. So it counts only
where it sees more than the finer scale explains, and a finer one only where it sees anything.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import cv2
import numpy as np

from noisebench.edges.gradients import Energy
from noisebench.edges.pyramid import doubled, multiply_doubled, rows_about
from noisebench.image.arrays import FloatArray, Image
from noisebench.kernels import in_bands, kernel, side_by_side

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
_Rule = tuple[np.float32, np.float32, FloatArray]  # `NOISE_ENERGY`, and a `Handover`.
_BENEFIT = 1.5  # Where neither scale sees much, the coarser one is given the benefit of the doubt.


def fuse(energies: Sequence[Energy], channels: int) -> FloatArray:
    """The score map, from `energies` that run from fine to coarse. They are overwritten."""
    mean, deviation = map(np.float32, NOISE_ENERGY[channels])
    scores = energies[-1].pixels
    _score(scores.ravel(), mean + COARSEST_FLOOR * deviation, deviation)
    for octave in reversed(range(len(HANDOVERS))):
        rule = mean, deviation, np.array(HANDOVERS[octave], np.float32)
        scores = _add_coarser(energies[octave], energies[octave + 1].pooled, scores, rule)
    return scores


def _add_coarser(
    fine: Energy, coarse_energy: FloatArray, coarser: FloatArray, rule: _Rule
) -> FloatArray:
    def admit() -> Image:
        # The finer energy is spread wider, so that it also covers the coarser one's flanks.
        explained, admitted = _spread(cv2.pyrDown(fine.pooled)), _spread(coarse_energy)
        _admit(explained.ravel(), admitted.ravel(), *rule)
        return admitted

    admitted, surroundings = side_by_side(admit, partial(_spread, fine.pooled))
    multiply_doubled(coarser, admitted)
    in_bands(partial(_merge, fine.pixels, surroundings, coarser, *rule), len(fine.pixels))
    return fine.pixels


def _spread(energy: Image) -> Image:
    return cv2.GaussianBlur(energy, (3, 3), 0)


@kernel
def _score(energy: FloatArray, floor: np.float32, deviation: np.float32) -> None:
    for i in range(len(energy)):
        energy[i] = np.copysign(max(abs(energy[i]) - floor, np.float32(0)) / deviation, energy[i])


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
    lines = np.empty((3, coarser.shape[1] + 2), np.float32)
    around, strength, direction = lines[0], lines[1], lines[2]

    def merged(own: Any, around: Any, strength: Any, direction: Any) -> Any:
        seen = max(around - mean, zero)
        score = max(abs(own) - floor, zero) * seen / ((seen + trust) * deviation)
        return np.copysign(score + strength, np.copysign(score, own) + direction)

    for y in range(start, stop):
        (s0, s1, s2), (a, b, c) = rows_about(surroundings, y)
        (c0, c1, c2), row = rows_about(coarser, y)[0], energy[y]
        for x in range(len(c1)):
            around[x + 1] = a * s0[x] + b * s1[x] + c * s2[x]
            strength[x + 1] = a * abs(c0[x]) + b * abs(c1[x]) + c * abs(c2[x])
            direction[x + 1] = a * c0[x] + b * c1[x] + c * c2[x]
        for i in range(3):
            lines[i, 0], lines[i, -1] = lines[i, 1], lines[i, -2]
        for x in range(len(row) // 2):
            near, far, lean = doubled(around, x), doubled(strength, x), doubled(direction, x)
            row[2 * x] = merged(row[2 * x], near[0], far[0], lean[0])
            row[2 * x + 1] = merged(row[2 * x + 1], near[1], far[1], lean[1])
        if len(row) % 2:
            x = len(row) // 2
            near, far, lean = doubled(around, x), doubled(strength, x), doubled(direction, x)
            row[-1] = merged(row[-1], near[0], far[0], lean[0])
