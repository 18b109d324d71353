"""How a source's frames are shown: the same scale for every frame, so that nothing flickers."""

import cv2
import numpy as np

from noisebench.image.arrays import Image
from noisebench.image.display import to_display
from noisebench.image.encoding import Encoding, Picture, infer_white
from noisebench_app.gui.stage.tiles import Region, shrink

_STRETCH_PERCENTILES = (0.1, 99)
_STRETCH_SAMPLES = 100_000


class Look:
    """With `brighten`, the first frame's levels are stretched over the whole display range."""

    def __init__(self, *, brighten: bool = False) -> None:
        self._brighten = brighten
        self._white = 0.0
        self._stretch: Encoding | None = None

    def white(self, picture: Picture) -> float:
        """The declared white level, or else the highest that any frame has implied."""
        if declared := picture.encoding.white_level:
            return declared
        self._white = max(self._white, infer_white(picture.pixels))
        return self._white

    def draw(self, picture: Picture, region: Region) -> Image:
        """`region` of `picture` as 8-bit RGB."""
        pixels, declared = picture
        if self._brighten:
            scale = self._stretch = self._stretch or _stretched(picture)
        else:
            scale = declared.override(white_level=self._above_black(picture))
        # A mosaic cannot be averaged until it has its colors.
        part = region.crop(pixels) if declared.bayer else region.mean(pixels)
        if self._brighten and part.dtype == np.uint8:
            part = part.astype(np.uint16)  # 8 bits would be shown as stored.
        shown = to_display(part, scale)
        return shrink(shown, region.size) if declared.bayer else shown

    def _above_black(self, picture: Picture) -> float:
        black, white = picture.encoding.black_level or 0, self.white(picture)
        return white if white > black else black + 1


def _stretched(picture: Picture) -> Encoding:
    levels = picture.pixels.ravel()[:: picture.pixels.size // _STRETCH_SAMPLES * 6 + 1]
    low, high = np.percentile(np.nan_to_num(levels, posinf=0).clip(0), _STRETCH_PERCENTILES)
    return Encoding(picture.encoding.bayer, float(low), float(high if high > low else low + 1))


def paint(image: Image, mask: Image, color: tuple[int, int, int]) -> None:
    """Set `image` to `color` wherever the uint8 `mask` is not 0."""
    cv2.subtract(image, image, dst=image, mask=mask)
    cv2.add(image, np.array([*color, 0], float), dst=image, mask=mask)
