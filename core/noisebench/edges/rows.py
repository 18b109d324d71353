"""What the methods' kernels share: reading rows, and thinning scores.

A score map is float32 `(H, W)`. Its magnitude is the evidence for an edge; it is positive where
the level changes mostly from left to right, and negative where it changes from top to bottom.
"""

import numpy as np

from noisebench.image.arrays import BoolArray, FloatArray, Image
from noisebench.kernels import in_bands, kernel

GRADES = 16
"""Steps per unit of score, where a score is kept in a byte."""


def with_channel_axis(image: Image) -> Image:
    """`(H, W, channels)` and contiguous, so that mono and RGB share one compiled kernel."""
    pixels = np.ascontiguousarray(image).reshape(*image.shape[:2], -1).view()
    pixels.flags.writeable = False  # numba would compile again for a read-only image.
    return pixels


def window_about(image: Image, x: int, y: int, reach: int) -> FloatArray:
    """`(rows, columns, channels)` within `reach` of a pixel, as the kernels see them."""
    rows, columns = (
        [mirrored(index, length) for index in range(center - reach, center + reach + 1)]
        for center, length in zip((y, x), image.shape[:2], strict=True)
    )
    return np.atleast_3d(image[np.ix_(rows, columns)]).astype(np.float32)


@kernel
def mirrored(index: int, length: int) -> int:
    """An `index` just outside an axis, reflected about the first or last pixel."""
    return max(length - 1 - abs(length - 1 - abs(index)), 0)


@kernel
def load_row(pixels: Image, y: int, out: FloatArray) -> None:
    """Row `y` as planes in `out`, which is wider by a margin. The image is mirrored outward."""
    height, width, channels = pixels.shape
    margin = (out.shape[1] - width) // 2
    row = pixels[mirrored(y, height)].ravel()
    if channels == 3:
        red, green, blue = out[0, margin:], out[1, margin:], out[2, margin:]
        for x in range(width):
            red[x], green[x], blue[x] = row[3 * x], row[3 * x + 1], row[3 * x + 2]
    else:
        gray = out[0, margin:]
        for x in range(width):
            gray[x] = row[x]
    for c in range(channels):
        for x in range(margin):
            out[c, x] = out[c, margin + mirrored(x - margin, width)]
            out[c, margin + width + x] = out[c, margin + mirrored(width + x, width)]


def thin(
    scores: FloatArray, *, ridge: float, significant: float, top: int = 1
) -> tuple[Image, BoolArray]:
    """The maxima across edges that score over `ridge`, and all pixels over `significant`.

    The first map is uint8: 0, or a maximum's score in `GRADES`, from 1 to `top`.
    """
    ridges, above = np.empty(scores.shape, np.uint8), np.empty(scores.shape, bool)
    limits = np.float32(ridge), np.float32(significant), np.float32(top)
    in_bands(lambda start, stop: _thin(scores, *limits, ridges, above, start, stop), len(scores))
    return ridges, above


@kernel
def _thin(
    scores: FloatArray,
    ridge: np.float32,
    significant: np.float32,
    top: np.float32,
    ridges: Image,
    above: BoolArray,
    start: int,
    stop: int,
) -> None:
    height, width = scores.shape
    outside = np.zeros(width, np.float32)
    padded = np.zeros(width + 2, np.float32)
    for y in range(start, stop):
        up = scores[y - 1] if y > 0 else outside
        down = scores[y + 1] if y + 1 < height else outside
        row, ridge_row, above_row = scores[y], ridges[y], above[y]
        for x in range(width):
            padded[x + 1] = abs(row[x])
            above_row[x] = abs(row[x]) > significant
        for x in range(width):
            here, across = padded[x + 1], row[x] > 0
            # A sharp step scores the same on both of its sides: keep one.
            # The floor of a valley between two ridges is none, whatever bumps it has.
            left, right, over, under = padded[x], padded[x + 2], abs(up[x]), abs(down[x])
            peak_across = (here > left) & (here >= right) & (here + here > min(over, under))
            peak_down = (here > over) & (here >= under) & (here + here > min(left, right))
            is_ridge = (here > ridge) & ((across & peak_across) | (~across & peak_down))
            grade = min(max(here * np.float32(GRADES), np.float32(1)), top)
            ridge_row[x] = np.int32(grade if is_ridge else np.float32(0))
