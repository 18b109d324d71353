"""Any image as the halved copies in which the chart is searched for."""

from typing import NamedTuple

import cv2
import numpy as np

from noisebench.image.arrays import FloatArray, Image
from noisebench.image.channels import Bayer, looks_like_mosaic
from noisebench.image.display import demosaic

_COARSEST_SIDE = 100  # px: the shorter side, which a chart that fills the frame needs.


class Level(NamedTuple):
    """A mono or RGB copy of an image, `scale` times smaller."""

    pixels: Image
    scale: int

    def to_image(self, points: FloatArray) -> FloatArray:
        return (points + 0.5) * self.scale - 0.5

    def from_image(self, points: FloatArray) -> FloatArray:
        return (points + 0.5) / self.scale - 0.5


def build_pyramid(image: Image, bayer: Bayer | None) -> list[Level]:
    """From full size down. Levels stay as stored: the search needs no white level or curve."""
    if image.dtype.kind == "f":
        # 16 bits span more than any chart does, and hold neither NaN nor infinity.
        image = _as_16_bits(image)
    if bayer is None and image.ndim == 2 and looks_like_mosaic(image):
        bayer = _guess_pattern(image)
    levels = [Level(demosaic(image, bayer) if bayer else image, 1)]
    while min(levels[-1].pixels.shape[:2]) >= 2 * _COARSEST_SIDE:
        pixels, scale = levels[-1]
        even = pixels[: pixels.shape[0] & ~1, : pixels.shape[1] & ~1]
        halved = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        levels.append(Level(halved, 2 * scale))
    return levels


def _as_16_bits(image: Image) -> Image:
    step = max(1, min(image.shape[:2]) // 128) | 1
    sample = image[::step, ::step]
    finite = sample[np.isfinite(sample)].astype(float)
    low, high = np.percentile(finite, (0.5, 99.5)) if finite.size else (0, 0)
    gain = 2**13 / (high - low) if high > low else 0
    return cv2.addWeighted(image, gain, image, 0, 2**12 - low * gain, dtype=cv2.CV_16U)


def _guess_pattern(mosaic: Image) -> Bayer:
    """A pattern with green in the right places. The color check allows for red and blue swapped."""
    height, width = mosaic.shape
    sites = [
        mosaic[row : height & ~1 : 8, column : width & ~1 : 8].astype(np.float32)
        for row, column in ((0, 0), (1, 1), (0, 1), (1, 0))
    ]
    falling, rising = np.abs(sites[0] - sites[1]).mean(), np.abs(sites[2] - sites[3]).mean()
    return "GRBG" if falling < rising else "RGGB"
