"""Between the levels of a Gaussian pyramid."""

import numpy as np

from noisebench.edges.rows import Pixels, load_row, mirrored, new_rows
from noisebench.image.arrays import FloatArray, Image
from noisebench.kernels import in_bands, kernel


def halve(pixels: Pixels) -> Pixels:
    """`cv2.pyrDown` into float32 planes: whole numbers would round the noise away."""
    _, height, width, _ = pixels.values.shape
    half = np.empty((len(pixels.channels), (height + 1) // 2, (width + 1) // 2), np.float32)
    in_bands(lambda start, stop: _halve(pixels, half, start, stop), half.shape[1])
    return Pixels.of_planes(half)


def multiply_doubled(target: FloatArray, half: Image) -> None:
    """`target *= cv2.pyrUp(half)`, with no array between."""
    in_bands(lambda start, stop: _multiply_doubled(target, half, start, stop), len(target))


@kernel
def _halve(pixels: Pixels, half: FloatArray, start: int, stop: int) -> None:
    width, number = pixels.values.shape[2], pixels.number.type
    rows = new_rows(5, len(half), width, pixels.values.dtype)
    sums = new_rows(1, 1, width, pixels.number)[0, 0]
    left, middle, right = sums, sums[2:], sums[4:]  # Read as whole pairs, so that it vectorizes.
    for y in range(2 * start - 4, 2 * stop - 1):
        load_row(pixels, y + 2, rows[(y + 2) % 5])
        if y < 2 * start or y % 2:
            continue
        for c in range(len(half)):
            r0, r1, r2 = rows[(y - 2) % 5, c], rows[(y - 1) % 5, c], rows[y % 5, c]
            r3, r4, out = rows[(y + 1) % 5, c], rows[(y + 2) % 5, c], half[c, y // 2]
            for x in range(len(sums)):
                outer, inner = number(r0[x]) + number(r4[x]), number(r1[x]) + number(r3[x])
                sums[x] = outer + number(4) * inner + number(6) * number(r2[x])
            for x in range(len(out)):
                even = number(left[2 * x] + number(6) * middle[2 * x] + right[2 * x])
                odd = number(left[2 * x + 1] + middle[2 * x + 1])
                out[x] = np.float32(even) / np.float32(256) + np.float32(odd) / np.float32(64)


@kernel
def _multiply_doubled(target: FloatArray, half: FloatArray, start: int, stop: int) -> None:
    line = np.empty(half.shape[1] + 2, np.float32)
    for y in range(start, stop):
        (up, middle, down), (a, b, c), row = *rows_about(half, y), target[y]
        for x in range(len(middle)):
            line[x + 1] = a * up[x] + b * middle[x] + c * down[x]
        line[0], line[-1] = line[1], line[-2]
        for x in range(len(row) // 2):
            even, odd = doubled(line, x)
            row[2 * x], row[2 * x + 1] = row[2 * x] * even, row[2 * x + 1] * odd
        if len(row) % 2:
            row[-1] *= doubled(line, len(row) // 2)[0]


@kernel
def rows_about(half: FloatArray, y: int) -> tuple[tuple[FloatArray, ...], tuple[np.float32, ...]]:
    """The three rows that make row `y` of `cv2.pyrUp(half)`, and their weights.

    Unlike linear interpolation, it lets a maximum fall between two samples.
    """
    up, down = half[mirrored(y // 2 - 1, len(half))], half[mirrored(y // 2 + 1, len(half))]
    eighth, even, middle = np.float32(0.125), np.float32(0.5), np.float32(0.75)
    weights = (np.float32(0), even, even) if y % 2 else (eighth, middle, eighth)
    return (up, half[y // 2], down), weights


@kernel
def doubled(line: FloatArray, x: int) -> tuple[np.float32, np.float32]:
    """The same along a `line` with one more sample at each end: pixels 2x and 2x + 1."""
    even = np.float32(0.125) * (line[x] + line[x + 2]) + np.float32(0.75) * line[x + 1]
    return even, np.float32(0.5) * (line[x + 1] + line[x + 2])
