"""One channel as blocks of 8×8 samples, each reduced to its level and its power by frequency.

The DCT is orthonormal, so white noise of variance v puts a power of v into every coefficient,
independently. A lens leaves little texture at the highest frequencies.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from noisebench.image.arrays import BoolArray, FloatArray, Image

SIDE = 8
MAX_BLOCKS = 16_000
"""Per channel, whatever the image's size, which bounds the work."""

_BASIS = cv2.dct(np.eye(SIDE, dtype=np.float32), flags=cv2.DCT_ROWS)
_TRANSFORM = np.kron(_BASIS, _BASIS)
_FREQUENCY = np.add.outer(range(SIDE), range(SIDE)).ravel()
_BANDS = ((2, 4), (5, 7), (8, 8), (9, 9), (10, 10), (11, 11), (12, 12), (13, 14))
"""Ranges of u + v. Below 2 lie the block's mean and its slopes, which are shading."""
_MEMBERS = np.array([(low <= _FREQUENCY) & (high >= _FREQUENCY) for low, high in _BANDS])
_AVERAGE = (_MEMBERS / _MEMBERS.sum(axis=1, keepdims=True)).astype(np.float32)
FINE_COUNTS = _MEMBERS.sum(axis=1)[2:].astype(np.float64)
"""Coefficients in each band of `Blocks.fine`."""
_MAX_CLIPPED = 3


@dataclass(frozen=True)
class Blocks:
    """Powers are means of squared coefficients, DN². The last axis runs over the blocks."""

    level: FloatArray
    coarse: FloatArray
    """Power at low frequencies, which says how flat a block is."""
    middle: FloatArray
    """Power just below the fine bands, which says how much texture reaches into them."""
    fine: FloatArray
    """Power in the bands where noise is measured, the highest last."""
    finest: FloatArray
    """The highest coefficients themselves, to compare channels by."""
    usable: BoolArray
    """Finite, not clipped, and not constant like a border or an overlay."""
    clipped: BoolArray
    overlap: float
    """By how much shared pixels raise the variance of a mean over the blocks."""

    @property
    def noise_power(self) -> FloatArray:
        """Mean power over all fine bands."""
        return np.asarray(FINE_COUNTS @ self.fine / FINE_COUNTS.sum())


def windows(plane: Image, spacing: int) -> tuple[FloatArray, int]:
    """`(blocks, SIDE, SIDE)` samples `spacing` pixels apart, and the stride between blocks."""
    reach = (SIDE - 1) * spacing + 1
    view = sliding_window_view(plane, (reach, reach))
    # An odd stride meets every phase of a Bayer cell and of a codec's grid.
    stride = max(3, int(np.ceil(np.sqrt(view.shape[0] * view.shape[1] / MAX_BLOCKS))) | 1)
    while np.gcd(stride, spacing) > 1:
        stride += 2
    picked = view[::stride, ::stride, ::spacing, ::spacing]
    return np.ascontiguousarray(picked, np.float32).reshape(-1, SIDE, SIDE), stride


def split(plane: Image, spacing: int, white: float) -> Blocks:
    """Blocks whose samples lie `spacing` pixels apart, spread evenly over `plane`."""
    squares, stride = windows(plane, spacing)
    samples = squares.reshape(len(squares), -1)
    finite = np.ones(len(samples), bool)
    if plane.dtype.kind == "f":
        finite = (np.abs(samples) < 1e15).all(axis=1)  # Past that, a power overflows.
        samples = np.where(finite[:, None], samples, 0)
    # A sensor may clip short of its white level, so the extremes count as limits too.
    at_limit = (samples <= samples.min()) | (samples >= min(white, samples.max()))
    clipped = at_limit.astype(np.float32) @ np.ones(SIDE**2, np.float32) > _MAX_CLIPPED
    coefficients = (samples - samples[:, :1]) @ _TRANSFORM
    power = (_AVERAGE @ np.square(coefficients).T).astype(np.float64)
    level = samples[:, 0] + coefficients[:, 0].astype(np.float64) / SIDE
    return Blocks(
        level=level,
        coarse=power[0],
        middle=power[1],
        fine=power[2:],
        finest=coefficients[:, _FREQUENCY >= 11].T,
        usable=finite & ~clipped & (power[2:].sum(axis=0) > (1e-6 * level) ** 2),
        clipped=clipped,
        overlap=1 + (0.75 * SIDE / stride) ** 2 * (stride < SIDE * spacing) * 0.5,
    )
