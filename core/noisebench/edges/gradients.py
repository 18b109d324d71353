"""The gradient's energy at one scale in units of its noise."""

from typing import Any, NamedTuple

import cv2
import numpy as np

from noisebench.edges.pyramid import multiply_doubled
from noisebench.edges.rows import Pixels, load_row, new_rows
from noisebench.edges.scales import Scale
from noisebench.image.arrays import FloatArray, Image
from noisebench.kernels import in_bands, kernel

CELL = 8
"""What varies slowly, such as the noise's size, is kept once in this many pixels each way."""

Taps = tuple[Any, ...]
"""Numbers of one type. A tuple's length is a constant to numba, so its branches compile away."""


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
    level: Pixels, scale: Scale, variance: FloatArray, whitening: FloatArray, shading: FloatArray
) -> Energy:
    """The energy of one `level` of the pyramid, whose channels `whitening` decorrelates.

    Per channel and cell, `variance` is the gradient's on a flat area, and `shading` the slope to
    be ignored, across and then down, in DN per full-size pixel. At full size it is small beside
    an edge's gradient, and not worth the time to subtract.
    """
    across, along, unit = scale.whole_taps
    steep, smooth = (tuple(each.astype(level.number)) for each in (across, along))
    _, height, width, _ = level.values.shape
    shapes = (height, width), ((height + 1) // 2, (width + 1) // 2), (3, *variance.shape[1:])
    energy = Energy(*(np.empty(shape, np.float32) for shape in shapes))
    slopes = shading if scale.octave else None
    inputs = (
        level,
        CELL // scale.pitch,
        steep,
        smooth,
        whitening,
        variance,
        np.float32(unit),
        slopes,
    )
    in_bands(lambda start, stop: _energy(*inputs, *energy, start, stop), variance.shape[1])
    return energy


@kernel
def _energy(
    pixels: Pixels,
    span: int,
    steep: Taps,
    smooth: Taps,
    whitening: FloatArray,
    variance: FloatArray,
    unit: np.float32,
    slopes: FloatArray | None,
    energy: FloatArray,
    pooled: FloatArray,
    tensor: FloatArray,
    start: int,
    stop: int,
) -> None:
    """Fill the rows of cells from `start` to `stop`. A cell is `span` pixels of this level."""
    height, channels, (_, cells, cell_columns) = len(energy), len(pixels.channels), variance.shape
    width = cell_columns * span
    rows = new_rows(5, channels, width, pixels.values.dtype)
    columns = new_rows(2, channels, width, pixels.number)
    fields = new_rows(2, 3 * channels, width, energy.dtype)
    sums = new_rows(1, 3, width, energy.dtype)[0]
    line = np.empty(width // 2 + 1, np.float32)
    for y in range(start * span - 2, start * span + 2):
        load_row(pixels, y, rows[y % 5])
    for cell in range(start - 1, stop):
        upper, lower, below = fields[cell % 2], fields[(cell + 1) % 2], min(cell + 1, cells - 1)
        for c in range(channels):
            weights, variances = lower[c], variance[c, below]
            for x in range(cell_columns):
                weights[x] = unit / np.sqrt(variances[x])
            _stretch(weights[:cell_columns], line, weights[:width])
        if slopes is not None:
            for plane in range(len(slopes)):
                field, source = lower[channels + plane, :width], slopes[plane, below]
                for x in range(cell_columns):
                    field[x] = source[x] * (np.float32(CELL // span) / unit)
                _stretch(field[:cell_columns], line, field)
            sums[:] = 0
        if cell < start:
            continue
        for y in range(cell * span, min((cell + 1) * span, height)):
            load_row(pixels, y + 2, rows[(y + 2) % 5])
            _filter_down(rows, y, steep, smooth, columns)
            between = upper, lower, np.float32(y % span / span)
            filters = steep, smooth, whitening
            _energy_row(pixels.channels, columns, *filters, *between, slopes, energy[y], sums)
            if y % 2 or y == height - 1:
                _pool(energy[y - y % 2], energy[y], pooled[y // 2])
        if slopes is not None:
            for entry in range(3):
                _average(sums[entry], span, tensor[entry, cell])


@kernel
def _average(sums: FloatArray, span: int, out: FloatArray) -> None:
    """Per cell, the mean of a row of `sums` over `span` rows. `span` is 2 or 4."""
    share = np.float32(1 / span**2)
    if span == 4:
        for x in range(len(out)):
            out[x] = (sums[4 * x] + sums[4 * x + 1] + sums[4 * x + 2] + sums[4 * x + 3]) * share
    else:
        for x in range(len(out)):
            out[x] = (sums[2 * x] + sums[2 * x + 1]) * share


@kernel
def _stretch(cells: FloatArray, line: FloatArray, out: FloatArray) -> None:
    """Interpolate a row from `cells` to pixels, doubling it in turn. `line` is room to work in."""
    source, count, half = cells, len(cells), np.float32(0.5)
    while count < len(out):
        for x in range(count):
            line[x] = source[x]
        line[count] = line[count - 1]
        for x in range(count):
            out[2 * x], out[2 * x + 1] = line[x], half * (line[x] + line[x + 1])
        source, count = out, 2 * count


@kernel
def _filter_down(rows: Image, y: int, steep: Taps, smooth: Taps, columns: Image) -> None:
    """Smooth and differentiate the rows about `y`."""
    r0, r1, r2 = rows[(y - 2) % 5].ravel(), rows[(y - 1) % 5].ravel(), rows[y % 5].ravel()
    r3, r4 = rows[(y + 1) % 5].ravel(), rows[(y + 2) % 5].ravel()
    smoothed, slopes, number = columns[0].ravel(), columns[1].ravel(), columns.dtype.type
    for x in range(len(smoothed)):
        values = number(r0[x]), number(r1[x]), number(r2[x]), number(r3[x]), number(r4[x])
        smoothed[x], slopes[x] = _even(smooth, values), _odd(steep, values)


@kernel
def _even(taps: Taps, values: Taps) -> Any:
    """A symmetric filter, whose outermost tap is 1, on five values."""
    number = type(taps[0])  # numba widens every sum of integers to 64 bits.
    middle, inner = number(taps[0] * values[2]), number(values[1] + values[3])
    if len(taps) == 2:
        return number(middle + inner)
    return number(number(middle + number(taps[1] * inner)) + number(values[0] + values[4]))


@kernel
def _odd(taps: Taps, values: Taps) -> Any:
    number = type(taps[0])
    inner = number(values[3] - values[1])
    if len(taps) == 2:
        return inner
    return number(number(taps[1] * inner) + number(values[4] - values[0]))


@kernel
def _energy_row(
    channels: tuple[int, ...],
    columns: Image,
    steep: Taps,
    smooth: Taps,
    whitening: FloatArray,
    upper: FloatArray,
    lower: FloatArray,
    share: np.float32,
    slopes: FloatArray | None,
    out: FloatArray,
    sums: FloatArray,
) -> None:
    """The larger eigenvalue of each pixel's structure tensor (Di Zenzo), signed as a score.

    `upper` and `lower` hold the weights, then the slopes, of the rows of cells on either side.
    This row lies a `share` of the way between them.
    """
    a, b = columns[0], columns[1]
    half, zero, count = np.float32(0.5), np.float32(0), len(channels)
    middle, last = count // 2, count - 1
    # `whitening` is lower triangular, and leaves the first channel as it is.
    w10, w11 = whitening[middle, 0], whitening[middle, middle]
    w20, w21, w22 = whitening[last, 0], whitening[last, middle], whitening[last, last]
    nearest = upper if share < half else lower

    def gradient(c: int, x: int) -> tuple[Any, Any]:
        gx = np.float32(_odd(steep, (a[c, x], a[c, x + 1], a[c, x + 2], a[c, x + 3], a[c, x + 4])))
        rises = b[c, x], b[c, x + 1], b[c, x + 2], b[c, x + 3], b[c, x + 4]
        gy = np.float32(_even(smooth, rises))
        if slopes is not None:
            slope_x, slope_y = nearest[count + c, x], nearest[2 * count + c, x]
            # Only ever toward zero: a wrong estimate of the shading must not make a gradient.
            gx -= min(max(gx, min(slope_x, zero)), max(slope_x, zero))
            gy -= min(max(gy, min(slope_y, zero)), max(slope_y, zero))
        weight = upper[c, x] + share * (lower[c, x] - upper[c, x])
        return gx * weight, gy * weight

    for x in range(len(out)):
        x0, y0 = gradient(0, x)
        xx, yy, xy = x0 * x0, y0 * y0, x0 * y0
        if last:
            (x1, y1), (x2, y2) = gradient(1, x), gradient(2, x)
            x2, y2 = w20 * x0 + w21 * x1 + w22 * x2, w20 * y0 + w21 * y1 + w22 * y2
            x1, y1 = w10 * x0 + w11 * x1, w10 * y0 + w11 * y1
            xx, yy, xy = xx + x1 * x1 + x2 * x2, yy + y1 * y1 + y2 * y2, xy + x1 * y1 + x2 * y2
        lean = half * (xx - yy)
        largest = half * (xx + yy) + np.sqrt(lean * lean + xy * xy) if last else xx + yy
        out[x] = np.copysign(largest, lean)
        if slopes is not None:
            sums[0, x] += xx
            sums[1, x] += yy
            sums[2, x] += xy


@kernel
def _pool(upper: FloatArray, lower: FloatArray, out: FloatArray) -> None:
    out[-1] = (abs(upper[-1]) + abs(lower[-1])) / 2  # An odd width leaves half a block.
    for x in range(len(upper) // 2):
        left, right = abs(upper[2 * x]) + abs(lower[2 * x]), abs(upper[2 * x + 1])
        out[x] = (left + right + abs(lower[2 * x + 1])) * np.float32(0.25)
