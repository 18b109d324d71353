"""Between the levels of a Gaussian pyramid."""

import numpy as np

from noisebench.edges.rows import load_row, mirrored, with_channel_axis
from noisebench.image.arrays import FloatArray, Image
from noisebench.kernels import in_bands, kernel


def halve(image: Image) -> FloatArray:
    """`cv2.pyrDown` into float32 `(H, W, channels)`: whole numbers would round the noise away."""
    pixels = with_channel_axis(image)
    height, width, channels = pixels.shape
    half = np.empty(((height + 1) // 2, (width + 1) // 2, channels), np.float32)
    in_bands(lambda start, stop: _halve(pixels, half, start, stop), len(half))
    return half


def multiply_doubled(target: FloatArray, half: Image) -> None:
    """`target *= cv2.pyrUp(half)`, with no array between."""
    in_bands(lambda start, stop: _multiply_doubled(target, half, start, stop), len(target))


@kernel
def _halve(pixels: Image, half: FloatArray, start: int, stop: int) -> None:
    _, width, channels = pixels.shape
    rows = np.empty((5, channels, width + 4), np.float32)
    column_sums = np.empty(width + 4, np.float32)
    planes = np.empty((channels, half.shape[1]), np.float32)
    four, six, norm = np.float32(4), np.float32(6), np.float32(1 / 256)
    for y in range(2 * start - 4, 2 * stop - 1):
        load_row(pixels, y + 2, rows[(y + 2) % 5])
        if y < 2 * start or y % 2:
            continue
        for c in range(channels):
            r0, r1, r2 = rows[(y - 2) % 5, c], rows[(y - 1) % 5, c], rows[y % 5, c]
            r3, r4, s, plane = rows[(y + 1) % 5, c], rows[(y + 2) % 5, c], column_sums, planes[c]
            for x in range(width + 4):
                s[x] = (r0[x] + r4[x] + four * (r1[x] + r3[x]) + six * r2[x]) * norm
            for x in range(len(plane)):
                outer, inner = s[2 * x] + s[2 * x + 4], s[2 * x + 1] + s[2 * x + 3]
                plane[x] = outer + four * inner + six * s[2 * x + 2]
        out, first = half[y // 2].ravel(), planes[0]
        if channels == 3:
            second, third = planes[1], planes[2]
            for x in range(len(first)):
                out[3 * x], out[3 * x + 1], out[3 * x + 2] = first[x], second[x], third[x]
        else:
            for x in range(len(first)):
                out[x] = first[x]


@kernel
def _multiply_doubled(target: FloatArray, half: FloatArray, start: int, stop: int) -> None:
    line, factors = np.empty(half.shape[1] + 2, np.float32), np.empty(2 * half.shape[1], np.float32)
    for y in range(start, stop):
        double_row(half, y, np.float32(1), line, factors)
        row = target[y]
        for x in range(len(row)):
            row[x] *= factors[x]


@kernel
def double_row(
    half: FloatArray, y: int, if_negative: np.float32, line: FloatArray, out: FloatArray
) -> None:
    """Row `y` of `cv2.pyrUp(half)`, with negative values multiplied by `if_negative`, 1 or −1.

    Unlike linear interpolation, it lets a maximum fall between two samples.
    """
    height, width = half.shape
    up, row = half[mirrored(y // 2 - 1, height)], half[y // 2]
    down = half[mirrored(y // 2 + 1, height)]
    eighth, even, middle = np.float32(0.125), np.float32(0.5), np.float32(0.75)
    a, b, c = (np.float32(0), even, even) if y % 2 else (eighth, middle, eighth)
    for x in range(width):
        u, r, d = up[x], row[x], down[x]
        u, r, d = max(u, u * if_negative), max(r, r * if_negative), max(d, d * if_negative)
        line[x + 1] = a * u + b * r + c * d
    line[0], line[-1] = line[1], line[-2]
    for x in range(width):
        out[2 * x] = eighth * (line[x] + line[x + 2]) + middle * line[x + 1]
        out[2 * x + 1] = even * (line[x + 1] + line[x + 2])
