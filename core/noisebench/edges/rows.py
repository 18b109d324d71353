"""How the methods' kernels read an image: a few rows at a time, one plane per channel."""

from typing import Any, NamedTuple, Self

import numpy as np

from noisebench.image.arrays import FloatArray, Image
from noisebench.kernels import kernel

MARGIN = 2
"""Mirrored pixels at each end of a loaded row."""
_CACHE_LINE = 64


class Pixels(NamedTuple):
    """An image, with what numba must know of it when it compiles a kernel."""

    values: Image
    """`(planes, H, W, interleaved channels)`, of which the first or the last is 1."""
    channels: tuple[int, ...]
    """A tuple's length is a constant, so a loop over it unrolls inside a vectorized one."""
    number: np.dtype[Any]
    """What to filter it in. Bytes fit in int16, which is twice as fast as float32."""

    @classmethod
    def of(cls, image: Image) -> Self:
        """From `(H, W)` or `(H, W, 3)`."""
        return cls._from(np.atleast_3d(image)[None])

    @classmethod
    def of_planes(cls, planes: Image) -> Self:
        return cls._from(planes[..., None])

    @classmethod
    def _from(cls, layers: Image) -> Self:
        values = np.ascontiguousarray(layers).view()
        values.flags.writeable = False  # numba would compile again for a read-only image.
        number = np.dtype(np.int16 if values.dtype == np.uint8 else np.float32)
        return cls(values, tuple(range(len(values) * values.shape[3])), number)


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
def distance(first: Any, second: Any) -> Any:
    """`abs(first - second)` in their own type, even if that is unsigned."""
    return type(first)(max(first, second) - min(first, second))


@kernel
def new_rows(count: int, planes: int, width: int, dtype: np.dtype[Any]) -> Image:
    """Zeros for `count` times `planes` rows with their margins.

    Each row starts on a cache line: vectors that straddle two take half as long again.
    """
    length = (width + 2 * MARGIN + _CACHE_LINE) // _CACHE_LINE * _CACHE_LINE
    room = np.zeros(count * planes * length + _CACHE_LINE, dtype)
    skipped = (_CACHE_LINE - np.int64(room.ctypes.data) % _CACHE_LINE) // room.itemsize
    return room[skipped:][: count * planes * length].reshape(count, planes, length)


@kernel
def load_row(pixels: Pixels, y: int, out: Image) -> None:
    """Put row `y` in one of `new_rows`. The image is mirrored outward."""
    planes, height, width, interleaved = pixels.values.shape
    for plane in range(planes):
        row, first = pixels.values[plane, mirrored(y, height)].ravel(), out[plane, MARGIN:]
        if interleaved == 3:
            green, blue = out[1, MARGIN:], out[2, MARGIN:]
            for x in range(width):
                first[x], green[x], blue[x] = row[3 * x], row[3 * x + 1], row[3 * x + 2]
        else:
            for x in range(width):
                first[x] = row[x]
    for c in range(len(out)):
        for x in range(MARGIN):
            out[c, x] = out[c, MARGIN + mirrored(x - MARGIN, width)]
            out[c, MARGIN + width + x] = out[c, MARGIN + mirrored(width + x, width)]
