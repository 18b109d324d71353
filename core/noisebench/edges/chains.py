"""Linking: a thinned edge is kept if the evidence along its whole length is enough."""

import math
from functools import partial
from itertools import product

import cv2
import numpy as np

from noisebench.edges.base import Edges
from noisebench.edges.thinning import GRADES, thin
from noisebench.image.arrays import BoolArray, FloatArray, Image, IntArray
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
_MOST_COPIES = 4  # Each core that follows chains needs its own copy of the map.


def link(scores: FloatArray, *, significant: float, evidence: float) -> Edges:
    """The chains of maxima that hold a `significant` score, and whose scores sum to `evidence`."""
    # The kernels take flat maps with an empty border, so that they need not watch for the sides.
    top = _MOST * GRADES
    padded, above = thin(scores, ridge=_RIDGE, significant=significant, top=top, border=_REACH)
    height, width = padded.shape
    grades, marks = padded.ravel(), np.zeros(padded.size, np.uint8)
    least, room = int(min(significant, _MOST) * GRADES), cv2.countNonZero(padded) + 1
    follow = partial(_follow_chains, grades, width, least, evidence * GRADES, room, marks)
    tips = np.concatenate(in_bands(follow, height, most=_MOST_COPIES))
    in_bands(lambda start, stop: _bridge_gaps(marks, width, tips[start:stop], _LEAPS), len(tips))
    mask = np.empty_like(above)
    in_bands(partial(_crop, marks.reshape(height, width), mask, above), len(mask))
    return Edges(mask, above)


@kernel
def _follow_chains(
    grades: Image,
    width: int,
    least: int,
    evidence: float,
    room: int,
    marks: Image,
    start: int,
    stop: int,
) -> IntArray:
    """Mark the chains that have enough `evidence`, and return their pixels that may be ends.

    These are the chains whose first seed, a grade of `least` or more, is in the given rows.
    """
    seeds = _seeds(grades, least, start * width, stop * width, room)
    pixels, tips = np.empty(room, np.int64), np.empty(room + len(seeds), np.int64)
    left = grades.copy()
    tip_count, one = np.uint64(0), np.uint64(1)
    for seed in seeds:
        total = np.int64(left[seed])
        if not total:
            continue
        left[seed], pixels[0], tips[tip_count] = 0, seed, seed
        done, end, tips_end, is_taken = np.uint64(0), one, tip_count + one, False
        while done < end:
            here, before = pixels[done], end
            done += one
            is_taken |= (here < seed) & (grades[np.uint64(here)] >= least)
            for offset in (-width - 1, -width, 1 - width, -1, 1, width - 1, width, width + 1):
                # A branch here could not be predicted: the slot is kept only for a ridge.
                neighbor = np.uint64(here + offset)
                grade, left[neighbor], pixels[end] = left[neighbor], 0, here + offset
                end += np.uint64(grade > 0)
                total += grade
            tips[tips_end] = here
            tips_end += np.uint64(end == before)
        if is_taken or total < evidence or total * _straightness(pixels[:end], width) < evidence:
            continue
        tip_count = tips_end
        for index in range(end):
            marks[np.uint64(pixels[index])] = _LINE
    return tips[:tip_count]


@kernel
def _seeds(grades: Image, least: int, start: int, stop: int, room: int) -> IntArray:
    """Where `grades` reach `least`. Most are 0, and are passed over eight at a time."""
    seeds, count = np.empty(room, np.int64), np.uint64(0)
    words = grades[: len(grades) // 8 * 8].view(np.uint64)  # The rest is border.
    for word in range(np.uint64(start // 8), np.uint64(stop // 8)):
        if words[word]:
            for byte in range(8):
                seeds[count] = 8 * np.int64(word) + byte
                count += np.uint64(grades[np.uint64(8 * np.int64(word) + byte)] >= least)
    return seeds[:count]


@kernel
def _crop(marks: Image, mask: BoolArray, above: BoolArray, start: int, stop: int) -> None:
    for y in range(start, stop):
        row, mask_row, above_row = marks[y + _REACH, _REACH:], mask[y], above[y]
        for x in range(len(mask_row)):
            mask_row[x] = row[x] > 0
            above_row[x] |= row[x] > 0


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
