"""One channel as blocks of 8×8 samples, each reduced to its level and its power by frequency.

The DCT is orthonormal, so white noise of variance v puts a power of v into every coefficient,
independently. A lens leaves little texture at the highest frequencies.
"""

from dataclasses import dataclass, fields, replace
from typing import Self

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from noisebench.image.arrays import FloatArray, Image, IntArray

SIDE = 8
_MAX_BLOCKS = 16_000
"""Per channel, whatever the image's size, which bounds the work."""
_MAX_CLIPPED = 0.6
_MAX_LEVEL = 1e15
"""Beyond it a power overflows single precision."""

FREQUENCY = np.add.outer(range(SIDE), range(SIDE)).ravel()
_BANDS = ((2, 4), (5, 7), (8, 8), (9, 9), (10, 10), (11, 11), (12, 12), (13, 14))
"""Ranges of u + v. Below 2 lie the block's mean and its slopes, which are shading."""
_MEMBERS = np.array([(low <= FREQUENCY) & (high >= FREQUENCY) for low, high in _BANDS])
_AVERAGE = (_MEMBERS / _MEMBERS.sum(axis=1, keepdims=True)).astype(np.float32)
FINE_COUNTS = _MEMBERS.sum(axis=1)[2:].astype(np.float64)
"""Coefficients in each band of `Blocks.fine`."""
FINE_DISTANCES = (_AVERAGE @ FREQUENCY)[2:] - (_AVERAGE @ FREQUENCY)[1]
"""How far each of those bands lies above the middle one, in u + v."""

_BASIS = cv2.dct(np.eye(SIDE, dtype=np.float32), flags=cv2.DCT_ROWS)
TRANSFORM = np.kron(_BASIS, _BASIS)


@dataclass(frozen=True)
class Blocks:
    """Powers are means of squared coefficients, DN². The last axis runs over the blocks."""

    index: IntArray
    """Of each block in the grid, which the channels of an RGB image share."""
    level: FloatArray
    clipped: FloatArray
    """Share of the samples at the upper limit, less the share at the lower one."""
    coarse: FloatArray
    """Power at low frequencies, which says how flat a block is."""
    middle: FloatArray
    """Power just below the fine bands, which says how much texture reaches into them."""
    fine: FloatArray
    """Power in the bands where noise is measured, the highest last."""
    finest: FloatArray
    """The highest coefficients themselves, to compare channels by."""
    overlap: float
    """By how much shared pixels raise the variance of a mean over the blocks."""
    clipped_share: float
    """Of the grid, left out as mostly clipped."""
    noiseless_share: float
    """Of the grid, left out as drawn rather than photographed, like a border or a caption."""

    def __len__(self) -> int:
        return len(self.index)

    def take(self, chosen: IntArray) -> Self:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays = {name: a[..., chosen] for name, a in values.items() if isinstance(a, np.ndarray)}
        return replace(self, **arrays)  # type: ignore[arg-type]


def square_blocks(plane: Image, spacing: int, white: float, step: float) -> Blocks:
    """Blocks whose samples lie `spacing` pixels apart, spread evenly over `plane`."""
    windows, stride = _windows(plane, spacing)
    samples = as_samples(windows[..., ::spacing, ::spacing])
    return reduce_blocks(samples, white, step, cover=(SIDE / stride) ** 2)


def tiles(plane: Image, spacing: int, index: IntArray) -> FloatArray:
    """All pixels under the `square_blocks` at `index`."""
    windows, _ = _windows(plane, spacing)
    picked = windows[np.unravel_index(index, windows.shape[:2])].astype(np.float32)
    return np.asarray(np.where(np.abs(picked) < _MAX_LEVEL, picked, picked[:, :1, :1]))


def _windows(plane: Image, spacing: int) -> tuple[Image, int]:
    reach = (SIDE - 1) * spacing + 1
    view = sliding_window_view(plane, (reach, reach))
    # An odd stride meets every phase of a Bayer cell and of a codec's grid.
    stride = max(3, stride_for(view) | 1)
    while np.gcd(stride, spacing) > 1:
        stride += 2
    return view[::stride, ::stride], stride


def stride_for(view: Image) -> int:
    """Between the windows of `view` that are taken, so that they are not too many."""
    return int(np.ceil(np.sqrt(view.shape[0] * view.shape[1] / _MAX_BLOCKS)))


def as_samples(windows: Image) -> FloatArray:
    """A row of float32 for each of a grid of `windows`; all 0 if it is not finite."""
    samples = np.ascontiguousarray(windows, np.float32).reshape(np.prod(windows.shape[:2]), -1)
    if windows.dtype.kind == "f":
        return np.where((np.abs(samples) < _MAX_LEVEL).all(axis=1, keepdims=True), samples, 0)
    return samples


def reduce_blocks(
    samples: FloatArray,
    white: float,
    step: float,
    *,
    cover: float,
    transform: FloatArray = TRANSFORM,
    values: FloatArray | None = None,
) -> Blocks:
    """The usable blocks among `samples`, of which `cover` share each pixel.

    `values`, if given, are transformed in the samples' place.
    """
    values = samples if values is None else values
    # A sensor may clip short of its white level, so the extremes count as limits too.
    low, high = samples.min(), min(white, samples.max())
    at_low, at_high = _row_means(samples <= low), _row_means(samples >= high)
    coefficients = (values - values[:, :1]) @ transform
    power = (_AVERAGE @ np.square(coefficients).T).astype(np.float64)
    level = values[:, 0] + coefficients[:, 0].astype(np.float64) / SIDE
    detail = power[1:].mean(axis=0)
    clipped = (at_low + at_high > _MAX_CLIPPED) | (at_low * at_high > 0.01)
    # Noise of more than a step seldom leaves neighbors equal; the flanks of a drawn edge are.
    level_runs = _row_means(samples[:, 1:] == samples[:, :-1]) > 0.5
    noiseless = (detail <= (1e-6 * level) ** 2) | (level_runs & (detail > step**2))
    blocks = Blocks(
        index=np.arange(len(samples)),
        level=level,
        clipped=at_high - at_low,
        coarse=power[0],
        middle=power[1],
        fine=power[2:],
        finest=coefficients[:, FREQUENCY >= 12].T,
        overlap=max(1, 0.45 * cover),
        clipped_share=float(np.mean(clipped & ((level <= step) | (level >= 0.98 * white)))),
        noiseless_share=float(noiseless.mean()),
    )
    return blocks.take(np.flatnonzero(~clipped & ~noiseless))


def _row_means(flags: Image) -> FloatArray:
    count = flags.shape[1]
    return np.asarray(flags.astype(np.float32) @ np.full(count, 1 / count, np.float32))
