"""Shrinking the DCT of overlapping 8×8 patches, at three scales.

Each scale takes two passes: a hard threshold gives a pilot, whose coefficients then set the gains
of a Wiener filter. Coarser scales reach the blotches that a small patch takes for signal.
"""

import cv2
import numpy as np

from noisebench.image.arrays import FloatArray
from noisebench.kernels import kernel

SIZE = 8
SCALES = 3
BASIS = np.cos(np.pi * np.outer(np.arange(SIZE), np.arange(SIZE) + 0.5) / SIZE).astype(np.float32)
BASIS /= np.linalg.norm(BASIS, axis=1, keepdims=True)

_ROW_STEP = 2
_THRESHOLD = 2.6
"""Standard deviations of noise."""
_WINDOW = np.kaiser(SIZE, 2).astype(np.float32)
_SYNTHESIS = BASIS * _WINDOW
_SYNTHESIS_BY_ROW = _SYNTHESIS.T.copy()


def shrink(
    noisy: FloatArray, variance: FloatArray, spectra: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """The denoised plane, and how many of a patch's coefficients kept their noise at each pixel.

    The noise of a coefficient is the pixel's `variance` times its entry in `spectra`, which is
    `(scales, 8, 8)`. Planes are float32, with sides that are multiples of 8.
    """
    coarse, width = None, noisy.shape[1]
    if len(spectra) > 1:
        coarse, _ = shrink(_halved(noisy), _halved(variance), spectra[1:])
    estimate = noisy
    for wiener in (False, True):
        sums = _slide(
            noisy.ravel(), estimate.ravel(), variance.ravel(), spectra[0].ravel(), width, wiener
        ).reshape(3, -1, width)
        estimate = sums[0] / sums[1]
        if coarse is not None:
            # Only the lower frequencies of the coarse result: its upper ones ring.
            missing = cv2.GaussianBlur(coarse - _halved(estimate), (0, 0), 1)
            estimate += cv2.resize(missing, None, fx=2, fy=2)
    return estimate, sums[2] / sums[1]


def _halved(plane: FloatArray) -> FloatArray:
    return np.asarray(cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))


# The kernels take a whole row of patches at a time, so that every inner loop runs along x and
# vectorizes. Unsigned indices spare numba its test for negative ones, which would prevent that.


@kernel
def _slide(
    noisy: FloatArray,
    pilot: FloatArray,
    variance: FloatArray,
    spectrum: FloatArray,
    width: int,
    wiener: bool,
) -> FloatArray:
    """Per pixel, weighted sums over its patches: of their estimates, of 1, and of Σ gain²."""
    size, patches, one = len(noisy), width - SIZE + 1, np.float32(1)
    sums = np.zeros(3 * size, np.float32)
    columns = np.zeros(SIZE * width, np.float32)
    # Rows of `width` start after SIZE zeros and end in zeros, for the inverse to run over.
    kept = np.zeros(SIZE + SIZE * SIZE * width, np.float32)
    weights = np.zeros(SIZE + 2 * width, np.float32)
    guide, spread = kept.copy(), weights.copy()
    for top in range(0, size - (SIZE - 1) * width, _ROW_STEP * width):
        _transform(noisy, top, width, columns, kept)
        if wiener:
            _transform(pilot, top, width, columns, guide)
        local, passed = variance[top + SIZE // 2 * (width + 1) :], weights[SIZE + width :]
        passed[:] = 1
        for k in range(1, SIZE * SIZE):
            row, guide_row, noise = kept[SIZE + k * width :], guide[SIZE + k * width :], spectrum[k]
            limit = np.float32(_THRESHOLD**2) * noise
            for x in range(width):
                if wiener:
                    power = guide_row[x] * guide_row[x]
                    gain = power / (power + noise * local[x])
                else:
                    gain = np.float32(row[x] * row[x] > limit * local[x])
                row[x] *= gain
                passed[x] += gain * gain

        # A patch that lets less noise through counts for more.
        weight = weights[SIZE:]
        for x in range(width):
            passed[x], weight[x] = x < patches, np.float32(x < patches) / passed[x]
        columns[:] = 0
        for k in range(SIZE * SIZE):
            row = kept[SIZE + k * width :]
            for x in range(width):
                row[x] *= weight[x]
            at = k // SIZE * width
            _mix(columns, at, one, kept, SIZE + k * width, -1, _SYNTHESIS[k % SIZE], width)
        _mix(spread, 0, np.float32(0), weights, SIZE, -1, _WINDOW, 2 * width)
        for y in range(SIZE):
            at = top + y * width
            _mix(sums, at, one, columns, 0, width, _SYNTHESIS_BY_ROW[y], width)
            totals, gains, counts = sums[size + at :], sums[2 * size + at :], spread[width:]
            for x in range(width):
                totals[x] += _WINDOW[y] * spread[x]
                gains[x] += _WINDOW[y] * counts[x]
    return sums


@kernel
def _transform(
    plane: FloatArray, top: int, width: int, columns: FloatArray, out: FloatArray
) -> None:
    """The DCT of every patch whose first row starts at index `top`."""
    for u in range(SIZE):
        _mix(columns, 0, np.float32(0), plane, top, width, BASIS[u], width)
        for v in range(SIZE):
            at = SIZE + (u * SIZE + v) * width
            _mix(out, at, np.float32(0), columns, 0, 1, BASIS[v], width)


@kernel
def _mix(
    out: FloatArray,
    at: int,
    keep: np.float32,
    source: FloatArray,
    start: int,
    stride: int,
    taps: FloatArray,
    count: int,
) -> None:
    """out[at + x] = keep·out[at + x] + Σ taps[k]·source[start + k·stride + x]."""
    held = (taps[0], taps[1], taps[2], taps[3], taps[4], taps[5], taps[6], taps[7])
    for x in range(count):
        total = keep * out[np.uint64(at + x)]
        for k in range(SIZE):
            total += held[k] * source[np.uint64(start + k * stride + x)]
        out[np.uint64(at + x)] = total
