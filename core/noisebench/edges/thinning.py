"""Non-maximum suppression of a score map.

A score map is float32 `(H, W)`. Its magnitude is the evidence for an edge; it is positive where
the level changes mostly from left to right, and negative where it changes from top to bottom.
"""

import numpy as np

from noisebench.image.arrays import BoolArray, FloatArray, Image
from noisebench.kernels import in_bands, kernel

GRADES = 16
"""Steps per unit of score, where a score is kept in a byte."""


def thin(
    scores: FloatArray, *, ridge: float, significant: float, top: int = 1, border: int = 0
) -> tuple[Image, BoolArray]:
    """The maxima across edges that score over `ridge`, and all pixels over `significant`.

    The first map is uint8: 0, or a maximum's score in `GRADES`, from 1 to `top`. It has a `border`
    of zeros on every side.
    """
    ridges = np.empty([length + 2 * border for length in scores.shape], np.uint8)
    if border:
        ridges[:border] = ridges[-border:] = ridges[:, :border] = ridges[:, -border:] = 0
    above = np.empty(scores.shape, bool)
    inputs = scores, np.float32(ridge), np.float32(significant), np.float32(top), border
    in_bands(lambda start, stop: thin_rows(*inputs, ridges, above, start, stop), len(scores))
    return ridges, above


@kernel
def thin_rows(
    scores: FloatArray,
    ridge: np.float32,
    significant: np.float32,
    top: np.float32,
    border: int,
    ridges: Image,
    above: BoolArray,
    start: int,
    stop: int,
) -> None:
    """Row y is `scores[y % len(scores)]`, so the scores may pass through a few rows."""
    (height, width), held = above.shape, len(scores)
    outside = np.zeros(width, np.float32)
    padded = np.zeros(width + 2, np.float32)
    for y in range(start, stop):
        up = scores[(y - 1) % held] if y > 0 else outside
        down = scores[(y + 1) % held] if y + 1 < height else outside
        row, ridge_row, above_row = scores[y % held], ridges[y + border, border:], above[y]
        for x in range(width):
            padded[x + 1] = abs(row[x])
            above_row[x] = abs(row[x]) > significant
        for x in range(width):
            here, across = padded[x + 1], row[x] > 0
            left, right, over, under = padded[x], padded[x + 2], abs(up[x]), abs(down[x])
            before, after = (left, right) if across else (over, under)
            beside = min(over, under) if across else min(left, right)
            # A sharp step scores the same on both of its sides: keep one.
            # The floor of a valley between two ridges is none, whatever bumps it has.
            is_ridge = (here > max(before, ridge)) & (here >= after) & (here + here > beside)
            grade = min(max(here * np.float32(GRADES), np.float32(1)), top)
            ridge_row[x] = np.int32(grade if is_ridge else np.float32(0))
