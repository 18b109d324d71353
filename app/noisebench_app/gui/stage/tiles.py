"""The visible part of an image, reduced to the pixels that the screen has for it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from noisebench.image.arrays import Image


@dataclass(frozen=True)
class Region:
    """A rectangle of image pixels, and the device pixels per image pixel to draw it at, up to 1."""

    left: int
    top: int
    right: int
    bottom: int
    scale: float = 1.0

    @classmethod
    def whole(cls, image: Image) -> Self:
        return cls(0, 0, image.shape[1], image.shape[0])

    @property
    def size(self) -> tuple[int, int]:
        """(width, height) of the tile."""
        width, height = self.right - self.left, self.bottom - self.top
        return max(1, round(width * self.scale)), max(1, round(height * self.scale))

    def crop(self, image: Image) -> Image:
        return image[self.top : self.bottom, self.left : self.right]

    def mean(self, image: Image) -> Image:
        """The tile of a picture."""
        return shrink(self.crop(image), self.size)

    def maximum(self, image: Image) -> Image:
        """The tile of a 2-D map, each pixel the maximum of its block: thin lines survive."""
        width, height = self.size
        rows = _row_maxima(self.crop(image), height)
        return cv2.transpose(_row_maxima(cv2.transpose(rows), width))


class Tile(NamedTuple):
    """`(H, W, 3)` uint8 pixels, and the region of the image that they show."""

    pixels: Image
    region: Region


def shrink(image: Image, size: tuple[int, int]) -> Image:
    """`image` averaged down to `size`. OpenCV's area filter is fast only at exactly one half."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        height, width = image.shape[0] // 2, image.shape[1] // 2
        even = image[: 2 * height, : 2 * width]
        image = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def _row_maxima(image: Image, rows: int) -> Image:
    bounds = np.arange(rows + 1) * len(image) // rows
    first, last = bounds[:-1], bounds[1:] - 1
    maxima = image[first]
    for offset in range(1, int((last - first).max()) + 1):
        np.maximum(maxima, image[np.minimum(first + offset, last)], out=maxima)
    return maxima
