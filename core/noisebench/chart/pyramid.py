"""Any image as the halved copies in which the chart is searched for."""

from typing import NamedTuple

import cv2
import numpy as np

from noisebench.image.arrays import FloatArray, Image
from noisebench.image.channels import Bayer
from noisebench.image.display import demosaic

_MAX_PIXELS = 4_000_000  # Bounds the time spent on a large image with no chart.
_MAX_SIDE = 2**15 - 2  # px: the most that cv2.remap takes.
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
    """Finest first. The search needs to know neither the white level nor the tone curve."""
    if image.dtype.kind == "f":
        image = _as_16_bits(image)
    levels = [Level(demosaic(image, bayer) if bayer else image, 1)]
    while min(levels[-1].pixels.shape[:2]) >= 2 * _COARSEST_SIDE:
        pixels, scale = levels[-1]
        if scale > 1:  # Hot pixels would ruffle every patch of the coarser levels.
            pixels = cv2.medianBlur(pixels, 3)
        even = pixels[: pixels.shape[0] & ~1, : pixels.shape[1] & ~1]
        halved = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        levels.append(Level(halved, 2 * scale))
    return [level for level in levels if _is_searchable(*level.pixels.shape[:2])]


def _is_searchable(height: int, width: int) -> bool:
    return height * width <= _MAX_PIXELS and max(height, width) <= _MAX_SIDE


def _as_16_bits(image: Image) -> Image:
    """Float data of any scale, as roots, so that a chart in deep shadow keeps enough levels."""
    step = max(1, min(image.shape[:2]) // 128) | 1
    sample = image[::step, ::step]
    finite = sample[np.isfinite(sample)].astype(float)
    low, high = np.percentile(finite, (0.1, 99.99)) if finite.size else (0, 0)
    gain = 2**30 / (high - low) if high > low else 0
    levels = cv2.addWeighted(image, gain, image, 0, -low * gain)
    np.fmax(levels, 0, out=levels)  # NaN becomes 0.
    np.minimum(np.sqrt(levels, out=levels), 65535, out=levels)
    return levels.astype(np.uint16)
