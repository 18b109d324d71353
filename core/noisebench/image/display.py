"""Any image as 8-bit RGB for a person to look at."""

from functools import lru_cache

import cv2
import numpy as np

from noisebench.image.arrays import Image
from noisebench.image.channels import Bayer
from noisebench.image.encoding import Encoding, infer_white, sample_rows

_GAMMA = 2.2
_DIM = 1 / 8  # Of the depth's range: an image that spans less is stretched.
_DEMOSAIC = {
    "RGGB": cv2.COLOR_BayerRGGB2RGB,
    "BGGR": cv2.COLOR_BayerBGGR2RGB,
    "GRBG": cv2.COLOR_BayerGRBG2RGB,
    "GBRG": cv2.COLOR_BayerGBRG2RGB,
}


def demosaic(mosaic: Image, bayer: Bayer) -> Image:
    """Bilinear RGB from a uint8 or uint16 mosaic."""
    return cv2.cvtColor(mosaic, _DEMOSAIC[bayer])


def to_display(image: Image, encoding: Encoding) -> Image:
    """`(H, W, 3)` uint8 from one image. For a stream of them, keep a `Display`."""
    return Display(encoding)(image)


class Display:
    """Shows 8-bit data as stored, and deeper data as linear light from black to white.

    Where no white level is declared the range comes from the pixels, and then holds from frame to
    frame until the scene's own range has doubled or halved.
    """

    def __init__(self, encoding: Encoding) -> None:
        self.encoding = encoding
        self._scene = self._range = (0.0, 0.0)

    def __call__(self, image: Image) -> Image:
        if image.dtype != np.uint8:
            black, white = self._levels(image)
            if image.dtype != np.uint16:
                # Unlike `clip`, these turn NaN into black.
                scaled = (np.fmin(np.fmax(image, black), white) - black) * (65535 / (white - black))
                image, black, white = scaled.astype(np.uint16), 0, 65535
            image = cv2.LUT(image, _table(black, white))
        if self.encoding.bayer and image.ndim == 2 and min(image.shape) > 2:
            return demosaic(image, self.encoding.bayer)
        return image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)

    def _levels(self, image: Image) -> tuple[float, float]:
        black = self.encoding.black_level
        if self.encoding.white_level:
            return black or 0.0, self.encoding.white_level
        sample = sample_rows(image).ravel()[::5]
        sample = np.sort(sample[np.isfinite(sample)])
        if not sample.size:
            return 0.0, 1.0
        low, high = (float(sample[int(share * sample.size)]) for share in (0.002, 0.995))
        was_low, was_high = self._scene
        span, was_span = high - low, was_high - was_low
        if was_span / 2 < span < 2 * was_span and abs(low - was_low) < was_span / 2:
            return self._range
        start = min(low, 0.0) if black is None else black
        floating = image.dtype.kind == "f"
        end = max(1.0, high) if floating else infer_white(image)
        if 0 < span < _DIM * (end - start) and high > start:
            start = max(start, low - span / 4) if black is None else black
            end = high + span
        self._scene, self._range = (low, high), (start, end if end > start else start + 1)
        return self._range


@lru_cache(maxsize=8)
def _table(black: float, white: float) -> Image:
    linear = np.clip((np.arange(65536) - black) / (white - black), 0, 1)
    table: Image = np.rint(255 * linear ** (1 / _GAMMA)).astype(np.uint8)
    return table
