"""The gradient's energy at one scale in units of its noise."""

from typing import NamedTuple

import cv2
import numpy as np

from noisebench.edges.pyramid import multiply_doubled
from noisebench.edges.rows import load_row, with_channel_axis
from noisebench.edges.scales import Scale
from noisebench.image.arrays import FloatArray, Image
from noisebench.kernels import in_bands, kernel

CELL = 8
"""What varies slowly, such as the noise's size, is kept once in this many pixels each way."""


class Energy(NamedTuple):
    """χ² of the gradient at one scale, summed over channels, in its steepest direction."""

    pixels: FloatArray
    """A score map."""
    pooled: FloatArray
    """Its magnitude, averaged over blocks of 2×2."""
    tensor: FloatArray
    """Per cell, the mean of the structure tensor's xx, yy and xy. Empty at full size."""

    def scale_by(self, cells: Image) -> None:
        """Multiply `pixels` and `pooled` by a factor per cell. Not for the full size."""
        if cells.shape != self.pooled.shape:
            cells = cv2.pyrUp(cells, dstsize=self.pooled.shape[::-1])
        self.pooled[:] *= cells
        multiply_doubled(self.pixels, cells)


def gradient_energy(
    level: Image, scale: Scale, variance: FloatArray, whitening: FloatArray, shading: FloatArray
) -> Energy:
    """The energy of one `level` of the pyramid, whose channels `whitening` decorrelates.

    Per channel and cell, `variance` is the gradient's on a flat area, and `shading` the slope to
    be ignored, across and then down, in DN per full-size pixel. At full size it is small beside
    an edge's gradient, and not worth the time to subtract.
    """
    pixels, weights = with_channel_axis(level), 1 / np.sqrt(variance)
    taps = np.array([*scale.across[3:], *scale.along[2:]], np.float32)
    fields = np.concatenate([weights, shading * scale.pitch]) if scale.octave else weights
    inputs, cells = (pixels, CELL // scale.pitch, taps, whitening, fields), fields.shape[1]
    height, width = pixels.shape[:2]
    tensor_shape = (3 if scale.octave else 0, *fields.shape[1:])
    shapes = (height, width), ((height + 1) // 2, (width + 1) // 2), tensor_shape
    energy = Energy(*(np.empty(shape, np.float32) for shape in shapes))
    in_bands(lambda start, stop: _energy(*inputs, *energy, start, stop), cells)
    return energy


@kernel
def _energy(
    pixels: Image,
    span: int,
    taps: FloatArray,
    whitening: FloatArray,
    fields: FloatArray,
    energy: FloatArray,
    pooled: FloatArray,
    tensor: FloatArray,
    start: int,
    stop: int,
) -> None:
    """Fill the rows of cells from `start` to `stop`. A cell is `span` pixels of this level."""
    height, width, channels = pixels.shape
    planes, cells, cell_columns = fields.shape
    rows = np.empty((5, channels, width + 4), np.float32)
    columns = np.empty((2, width + 4), np.float32)
    gradients = np.empty((2, channels, width), np.float32)
    stretched = np.empty((2, planes, cell_columns * span), np.float32)
    for y in range(start * span - 2, start * span + 2):
        load_row(pixels, y, rows[y % 5])
    _stretch(fields, start, stretched[start % 2])
    for cell in range(start, stop):
        upper, lower = stretched[cell % 2], stretched[(cell + 1) % 2]
        _stretch(fields, min(cell + 1, cells - 1), lower)
        sums = np.zeros((3, cell_columns * span), np.float32)
        for y in range(cell * span, min((cell + 1) * span, height)):
            load_row(pixels, y + 2, rows[(y + 2) % 5])
            for c in range(channels):
                _filter_down(rows, y, c, taps, columns)
                _filter_across(
                    columns, taps, upper, lower, np.float32(y % span / span), c, gradients
                )
            _steepest(gradients, whitening, energy[y], sums, len(tensor) > 0)
            if y % 2 or y == height - 1:
                _pool(energy[y - y % 2], energy[y], pooled[y // 2])
        for entry in range(len(tensor)):
            for column in range(cell_columns):
                total = np.float32(0)
                for x in range(span):
                    total += sums[entry, np.uint32(column * span + x)]
                tensor[entry, cell, column] = total / span**2


@kernel
def _stretch(fields: FloatArray, row: int, out: FloatArray) -> None:
    """Interpolate one `row` of each of the `fields` from cells to pixels, doubling it in turn."""
    planes, _, cells = fields.shape
    line, half = np.empty(out.shape[1] // 2 + 1, np.float32), np.float32(0.5)
    for plane in range(planes):
        source, target, count = fields[plane, row], out[plane], cells
        while count < len(target):
            for x in range(count):
                line[x] = source[x]
            line[count] = line[count - 1]
            for x in range(count):
                target[2 * x], target[2 * x + 1] = line[x], half * (line[x] + line[x + 1])
            source, count = target, 2 * count


@kernel
def _filter_down(rows: FloatArray, y: int, c: int, taps: FloatArray, columns: FloatArray) -> None:
    """Smooth and differentiate channel `c` of the five rows about `y`."""
    d1, d2, s0, s1, s2 = taps[0], taps[1], taps[2], taps[3], taps[4]
    r0, r1, r2 = rows[(y - 2) % 5, c], rows[(y - 1) % 5, c], rows[y % 5, c]
    r3, r4, smooth, steep = rows[(y + 1) % 5, c], rows[(y + 2) % 5, c], columns[0], columns[1]
    for x in range(len(smooth)):
        v0, v1, v2, v3, v4 = r0[x], r1[x], r2[x], r3[x], r4[x]
        smooth[x] = s0 * v2 + s1 * (v1 + v3) + s2 * (v0 + v4)
        steep[x] = d1 * (v3 - v1) + d2 * (v4 - v0)


@kernel
def _filter_across(
    columns: FloatArray,
    taps: FloatArray,
    upper: FloatArray,
    lower: FloatArray,
    share: np.float32,
    c: int,
    gradients: FloatArray,
) -> None:
    """Finish channel `c`'s gradients. Its fields lie `share` of the way from `upper` to `lower`."""
    d1, d2, s0, s1, s2 = taps[0], taps[1], taps[2], taps[3], taps[4]
    channels, zero = gradients.shape[1], np.float32(0)
    shaded = len(upper) > channels
    across, down = (channels + c, 2 * channels + c) if shaded else (c, c)
    weight_0, slope_x0, slope_y0 = upper[c], upper[across], upper[down]
    weight_1, slope_x1, slope_y1 = lower[c], lower[across], lower[down]
    a, b, out_x, out_y = columns[0], columns[1], gradients[0, c], gradients[1, c]
    for x in range(len(out_x)):
        gx = d1 * (a[x + 3] - a[x + 1]) + d2 * (a[x + 4] - a[x])
        gy = s0 * b[x + 2] + s1 * (b[x + 1] + b[x + 3]) + s2 * (b[x] + b[x + 4])
        if shaded:
            slope_x = slope_x0[x] + share * (slope_x1[x] - slope_x0[x])
            slope_y = slope_y0[x] + share * (slope_y1[x] - slope_y0[x])
            # Only ever toward zero: a wrong estimate of the shading must not make a gradient.
            gx -= min(max(gx, min(slope_x, zero)), max(slope_x, zero))
            gy -= min(max(gy, min(slope_y, zero)), max(slope_y, zero))
        weight = weight_0[x] + share * (weight_1[x] - weight_0[x])
        out_x[x], out_y[x] = gx * weight, gy * weight


@kernel
def _steepest(
    gradients: FloatArray, whitening: FloatArray, out: FloatArray, sums: FloatArray, summed: bool
) -> None:
    """The larger eigenvalue of each pixel's structure tensor (Di Zenzo), signed as a score."""
    sum_xx, sum_yy, sum_xy = sums[0], sums[1], sums[2]
    w00, half, last = whitening[0, 0], np.float32(0.5), len(whitening) - 1
    # Mono passes through the same loop, with no weight on a second or third channel.
    middle, rgb = last // 2, np.float32(last // 2)
    w10, w11 = rgb * whitening[middle, 0], rgb * whitening[middle, middle]
    w20, w21, w22 = rgb * whitening[last, 0], rgb * whitening[last, middle], rgb * whitening[-1, -1]
    rx, gx, bx = gradients[0, 0], gradients[0, middle], gradients[0, last]
    ry, gy, by = gradients[1, 0], gradients[1, middle], gradients[1, last]
    for x in range(len(out)):
        x0, x1, x2 = w00 * rx[x], w10 * rx[x] + w11 * gx[x], w20 * rx[x] + w21 * gx[x] + w22 * bx[x]
        y0, y1, y2 = w00 * ry[x], w10 * ry[x] + w11 * gy[x], w20 * ry[x] + w21 * gy[x] + w22 * by[x]
        xx, yy = x0 * x0 + x1 * x1 + x2 * x2, y0 * y0 + y1 * y1 + y2 * y2
        xy, lean = x0 * y0 + x1 * y1 + x2 * y2, half * (xx - yy)
        out[x] = np.copysign(half * (xx + yy) + np.sqrt(lean * lean + xy * xy), lean)
        if summed:
            sum_xx[x] += xx
            sum_yy[x] += yy
            sum_xy[x] += xy


@kernel
def _pool(upper: FloatArray, lower: FloatArray, out: FloatArray) -> None:
    out[-1] = (abs(upper[-1]) + abs(lower[-1])) / 2  # An odd width leaves half a block.
    for x in range(len(upper) // 2):
        left, right = abs(upper[2 * x]) + abs(lower[2 * x]), abs(upper[2 * x + 1])
        out[x] = (left + right + abs(lower[2 * x + 1])) * np.float32(0.25)
