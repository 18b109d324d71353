"""The levels at which tables are kept, and the passes over an image that count and look them up."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import ceil, sqrt

import cv2
import numpy as np

from noisebench.image.arrays import FloatArray, Image, IntArray
from noisebench.image.channels import Bayer, planes
from noisebench.kernels import in_bands, kernel
from noisebench.tone.output import stored

_FLOAT_CODES = 16384
"""Table entries from black to white for float data."""
_SAMPLES = 300_000
"""Pixels per channel that tell a histogram well enough."""


@dataclass(frozen=True)
class Scale:
    """Integer data has a table entry per code.

    Float data has them at even steps of the fourth root of the distance from black, where curves
    are steepest, and is interpolated between them.
    """

    black: float
    white: float
    step: float
    """DN between codes, or 0 for float data."""

    @staticmethod
    def of(image: Image, black: float, white: float, step: float) -> "Scale":
        """The scale for `image`, from a camera whose codes lie `step` apart."""
        if image.dtype.kind == "f":
            return _shared(black, white, 0)
        if step <= 1:
            return _shared(black, white, 1)
        # A shifted camera's frames fill the gaps between its codes once they are resampled.
        sample = image[:: len(image) // 16 + 1, :: image.shape[1] // 128 + 1]
        on_code = np.abs(sample - step * np.rint(sample / step)) < 1
        return _shared(black, white, step if on_code.all() else 1)

    @cached_property
    def levels(self) -> FloatArray:
        """DN of each entry, rising."""
        if self.step:
            top = ceil(min(self.white, 65535) / self.step - 0.01)  # A step may be inexact.
            return np.asarray(np.rint(np.arange(top + 1) * self.step))
        root = np.arange(-self._below_black, _FLOAT_CODES + 1) / _FLOAT_CODES
        return np.asarray(self.black + (self.white - self.black) * root * np.abs(root) ** 3)

    @cached_property
    def x(self) -> FloatArray:
        """The curve's argument at each entry."""
        return np.interp(self.levels, (self.black, self.white), (0, 1))

    @cached_property
    def _entries(self) -> IntArray:
        """The entry of every 16-bit level."""
        nearest = np.rint(np.arange(65536) / self.step).astype(np.intp)
        return np.asarray(np.minimum(nearest, len(self.levels) - 1))

    @cached_property
    def _below_black(self) -> int:
        return ceil(_FLOAT_CODES * sqrt(sqrt(self.black / (self.white - self.black))))

    def count(self, image: Image, bayer: Bayer | None) -> FloatArray:
        """Per channel, how many pixels lie at each entry. Large images are sampled by rows."""
        channels = planes(image, bayer)
        # An odd stride meets every phase of a mosaic's or a codec's pattern.
        stride = (channels[0].size // _SAMPLES) | 1
        return np.array([self._count(plane[::stride]) for plane in channels], np.float64)

    def _count(self, plane: Image) -> IntArray:
        size = len(self.levels)
        if not self.step:
            codes = np.rint(self._positions(plane[~np.isnan(plane)]))
            return np.bincount(codes.astype(np.intp), minlength=size)
        counts = np.zeros(np.iinfo(plane.dtype).max + 1, np.int32)
        _tally(plane, counts)
        return np.bincount(self._entries[: len(counts)], counts, size)

    def look_up(
        self, image: Image, bayer: Bayer | None, tables: FloatArray, dtype: np.dtype[np.generic]
    ) -> Image:
        """`image` through one table per channel. Table values run from 0 to 1."""
        if not self.step:
            return self._interpolate(image, bayer, tables, dtype)
        tables = stored(tables, dtype).take(self._entries[: np.iinfo(image.dtype).max + 1], axis=1)
        if not bayer:
            return cv2.LUT(image, np.ascontiguousarray(tables.T[None]))
        result = np.empty(image.shape, dtype)
        for plane, out, table in zip(
            planes(image, bayer), planes(result, bayer), tables, strict=True
        ):
            out[:] = cv2.LUT(plane, table)
        return result

    def _interpolate(
        self, image: Image, bayer: Bayer | None, tables: FloatArray, dtype: np.dtype[np.generic]
    ) -> Image:
        result = np.empty(image.shape, dtype)
        jobs = list(zip(planes(image, bayer), planes(result, bayer), tables, strict=True))

        def band(start: int, stop: int) -> None:
            for row in range(start, stop, 32):
                rows = slice(row, min(row + 32, stop))
                for plane, out, table in jobs:
                    values = _between(table, self._positions(plane[rows].ravel()))
                    out[rows] = stored(values, dtype).reshape(out[rows].shape)

        in_bands(band, max(len(plane) for plane, _, _ in jobs))
        return result

    def _positions(self, levels: FloatArray) -> FloatArray:
        return _root_positions(levels, float(self.black), float(self.white), self._below_black)


_shared = lru_cache(maxsize=4)(Scale)
"""Equal scales share the tables that they have worked out."""


@kernel
def _tally(plane: Image, counts: IntArray) -> None:
    for row in plane:
        for level in row:
            counts[level] += 1


@kernel
def _root_positions(levels: FloatArray, black: float, white: float, origin: int) -> FloatArray:
    """Fractional table entries. NaN and −∞ go to the first, +∞ to the last."""
    positions = np.empty(len(levels))
    for index in range(len(levels)):
        level = levels[index]
        x = ((min(level, white) if level > 0 else 0.0) - black) / (white - black)
        root = _FLOAT_CODES * sqrt(sqrt(abs(x)))
        positions[index] = origin + (root if x > 0 else -root)
    return positions


@kernel
def _between(table: FloatArray, positions: FloatArray) -> FloatArray:
    for index in range(len(positions)):
        below = min(int(positions[index]), len(table) - 2)
        rise = table[below + 1] - table[below]
        positions[index] = table[below] + (positions[index] - below) * rise
    return positions
