"""Linking: a thinned edge is kept if the evidence along its whole length is enough."""

import math
from itertools import product

import cv2
import numpy as np

from noisebench.edges.base import Edges
from noisebench.edges.rows import GRADES, thin
from noisebench.image.arrays import FloatArray, Image, IntArray
from noisebench.kernels import in_bands, kernel

_RIDGE = 0.65  # The least score at which a chain goes on.
_MOST = 13  # What one pixel can add to a chain's evidence, so that specks do not count as lines.
_REACH = 3  # Pixels from a loose end to the line that it may join.
_LEAPS = np.array(
    sorted(
        (leap for leap in product(range(-_REACH, _REACH + 1), repeat=2) if np.abs(leap).max() > 1),
        key=lambda leap: math.hypot(*leap),
    )
)
_LINE, _BRIDGE = 1, 2


def link(scores: FloatArray, *, significant: float, evidence: float) -> Edges:
    """The chains of maxima that hold a `significant` score, and whose scores sum to `evidence`."""
    ridges, above = thin(scores, ridge=_RIDGE, significant=significant, top=_MOST * GRADES)
    # The kernels take flat maps with an empty border, so that they need not watch for the sides.
    padded = cv2.copyMakeBorder(ridges, _REACH, _REACH, _REACH, _REACH, cv2.BORDER_CONSTANT)
    flat, width = padded.ravel(), padded.shape[1]
    seeds = np.flatnonzero(flat >= int(min(significant, _MOST) * GRADES))
    room = cv2.countNonZero(padded) + len(seeds) + 1
    lines, tips = _follow_chains(flat, width, seeds, evidence * GRADES, room)
    flat[:] = 0
    flat[lines] = _LINE
    in_bands(lambda start, stop: _bridge_gaps(flat, width, tips[start:stop], _LEAPS), len(tips))
    mask = np.greater(padded[_REACH:-_REACH, _REACH:-_REACH], 0, out=ridges.view(bool))
    above |= mask
    return Edges(mask, above)


@kernel
def _follow_chains(
    grades: Image, width: int, seeds: IntArray, evidence: float, room: int
) -> tuple[IntArray, IntArray]:
    """The pixels of the chains with enough `evidence`, and those of them that may be ends."""
    pixels, tips = np.empty(room, np.int64), np.empty(room, np.int64)
    count = tip_count = np.uint64(0)
    one = np.uint64(1)
    for seed in seeds:
        total = np.int64(grades[seed])
        if not total:
            continue
        grades[seed], pixels[count], tips[tip_count] = 0, seed, seed
        done, end, tips_end = count, count + one, tip_count + one
        while done < end:
            here, before = pixels[done], end
            done += one
            for offset in (-width - 1, -width, 1 - width, -1, 1, width - 1, width, width + 1):
                # A branch here could not be predicted: the slot is kept only for a ridge.
                neighbor = np.uint64(here + offset)
                grade, grades[neighbor], pixels[end] = grades[neighbor], 0, here + offset
                end += np.uint64(grade > 0)
                total += grade
            tips[tips_end] = here
            tips_end += np.uint64(end == before)
        if total >= evidence and total * _straightness(pixels[count:end], width) >= evidence:
            count, tip_count = end, tips_end
    return pixels[:count], tips[:tip_count]


@kernel
def _straightness(chain: IntArray, width: int) -> float:
    """Extent over length, up to 1. Chains in noise curl up; long ones are edges in any shape."""
    if len(chain) > 60:
        return 1.0
    top, bottom, left, right = chain.min() // width, chain.max() // width, width, 0
    for pixel in chain:
        left, right = min(left, pixel % width), max(right, pixel % width)
    return min(math.hypot(bottom - top + 1, right - left + 1) / len(chain), 1.0)


@kernel
def _bridge_gaps(marks: Image, width: int, tips: IntArray, leaps: IntArray) -> None:
    """Join each loose end to the nearest line ahead: thinning leaves gaps, mostly at junctions."""
    for here in tips:
        nearby = ahead_y = ahead_x = 0
        for dy in range(-1, 2):
            for dx in range(-1, 2):
                is_line = int(marks[np.uint64(here + dy * width + dx)] == _LINE)
                nearby += is_line
                ahead_y -= dy * is_line
                ahead_x -= dx * is_line
        heading = ahead_y**2 + ahead_x**2
        # Besides itself, an end has one neighbor, or two side by side.
        if not (nearby == 2 or (nearby == 3 and heading == 5)):
            continue
        for index in range(len(leaps)):
            dy, dx = leaps[index, 0], leaps[index, 1]
            if marks[np.uint64(here + dy * width + dx)] != _LINE:
                continue
            along = dy * ahead_y + dx * ahead_x
            if along > 0 and 5 * along**2 >= 2 * heading * (dy**2 + dx**2):  # Within 51°.
                steps = max(abs(dy), abs(dx))
                for step in range(1, steps):
                    gap = here + round(dy * step / steps) * width + round(dx * step / steps)
                    marks[gap] = marks[gap] or _BRIDGE
                break
