"""Any image as 8-bit RGB for a person to look at."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from noisebench.image.arrays import Image
from noisebench.image.channels import Bayer
from noisebench.image.encoding import Encoding, Picture, infer_white, sample_rows

_GAMMA = 2.2
_DIM = 1 / 8  # Of the depth's range: an image that spans less is stretched.
_MOST_GAIN = 2
_DEMOSAIC = {
    "RGGB": cv2.COLOR_BayerRGGB2RGB,
    "BGGR": cv2.COLOR_BayerBGGR2RGB,
    "GRBG": cv2.COLOR_BayerGRBG2RGB,
    "GBRG": cv2.COLOR_BayerGBRG2RGB,
}


def demosaic(mosaic: Image, bayer: Bayer) -> Image:
    """Bilinear RGB from a uint8 or uint16 mosaic."""
    return cv2.cvtColor(mosaic, _DEMOSAIC[bayer])


def to_display(image: Image, encoding: Encoding, *, balance: bool = False) -> Image:
    """`(H, W, 3)` uint8 from one image. For a stream of them, keep a `Display`."""
    return Display(balance=balance).scale(Picture(image, encoding)).apply(image)


class Scale(NamedTuple):
    """How stored levels become those of a screen."""

    levels: tuple[float, float] | None = None
    """Black and white of linear light, in DN. `None` shows 8-bit data as stored."""
    bayer: Bayer | None = None
    gains: tuple[float, ...] = ()
    """For the R, G and B that are shown."""

    def apply(self, image: Image) -> Image:
        """`(H, W, 3)` uint8 from an image, or from a part that starts on its Bayer cell."""
        if self.levels:
            black, white = self.levels
            if image.dtype not in (np.uint8, np.uint16):
                # Unlike `clip`, these turn NaN into black.
                scaled = (np.fmin(np.fmax(image, black), white) - black) * (65535 / (white - black))
                image, black, white = scaled.astype(np.uint16), 0, 65535
            image = cv2.LUT(image, _table(black, white)[: 256**image.itemsize])
        if self.bayer and image.ndim == 2 and min(image.shape) > 2:
            rgb = demosaic(image, self.bayer)
            return cv2.transform(rgb, np.diag(self.gains)) if self.gains else rgb
        return image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)


class Display:
    """Shows 8-bit data as stored, and deeper data as linear light from black to white.

    A dim image is stretched if it declares no white level, and any image with `brighten`. With
    `balance`, a mosaic's red and blue are raised until the scene is gray on average. The scale
    holds from frame to frame until the scene's own range has doubled or halved.
    """

    def __init__(self, *, brighten: bool = False, balance: bool = False) -> None:
        self._brighten, self._balance = brighten, balance
        self._held = 0.0, 0.0, Scale()  # One value, as several threads may ask.

    def scale(self, picture: Picture) -> Scale:
        image, bayer = picture.pixels, picture.encoding.bayer
        as_stored = image.dtype == np.uint8 and not self._brighten
        balanced = self._balance and image.ndim == 2 and min(image.shape) > 2
        if as_stored and not (bayer and balanced):
            return Scale(None, bayer)
        low, high = _scene_range(image)
        was_low, was_high, scale = self._held
        span, was_span = high - low, was_high - was_low
        if not (was_span / 2 < span < 2 * was_span and abs(low - was_low) < was_span / 2):
            scale = Scale(None if as_stored else self._levels(picture, low, high), bayer)
            if bayer and balanced:
                scale = scale._replace(gains=_gray_gains(image, scale, bayer))
            self._held = low, high, scale
        return scale

    def _levels(self, picture: Picture, low: float, high: float) -> tuple[float, float]:
        image, black, white = (
            picture.pixels,
            picture.encoding.black_level,
            picture.encoding.white_level,
        )
        if self._brighten and high > low:
            return low, high
        if white:
            return black or 0.0, white
        start = min(low, 0.0) if black is None else black
        end = max(1.0, high) if image.dtype.kind == "f" else infer_white(image)
        if 0 < (span := high - low) < _DIM * (end - start) and high > start:
            start = max(start, low - span / 4) if black is None else black
            end = high + span
        return start, end if end > start else start + 1


def _scene_range(image: Image) -> tuple[float, float]:
    """The lowest and highest levels, but for stray pixels."""
    sample = sample_rows(image).ravel()[::5]
    sample = sample[np.isfinite(sample)]
    low, high = np.quantile(sample, (0.002, 0.995), method="higher") if sample.size else (0, 0)
    return float(low), float(high)


def _gray_gains(mosaic: Image, scale: Scale, bayer: Bayer) -> tuple[float, ...]:
    """No gain is below 1, so that a blown highlight stays white."""
    stride, means = 2 * max(1, len(mosaic) // 128), {}
    for index, color in enumerate(bayer):
        means[color] = (
            1
            + scale._replace(bayer=None)
            .apply(mosaic[index // 2 :: stride, index % 2 :: stride])
            .mean()
        )
    return tuple(float(np.clip(means["G"] / means[color], 1, _MOST_GAIN)) for color in "RGB")


@lru_cache(maxsize=8)
def _table(black: float, white: float) -> Image:
    linear = np.clip((np.arange(65536) - black) / (white - black), 0, 1)
    table: Image = np.rint(255 * linear ** (1 / _GAMMA)).astype(np.uint8)
    return table
