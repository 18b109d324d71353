"""How a source's frames are shown: on one steady scale, however much of them is in view."""

import cv2
import numpy as np

from noisebench.image.arrays import Image
from noisebench.image.display import Display
from noisebench.image.encoding import Picture, infer_white
from noisebench_app.gui.stage.tiles import Region, shrink


class Look:
    def __init__(self, *, brighten: bool = False) -> None:
        self._display = Display(brighten=brighten, balance=True)
        self._white = 0.0

    def white(self, picture: Picture) -> float:
        """The declared white level, or else the highest that any frame has implied."""
        if declared := picture.encoding.white_level:
            return declared
        self._white = max(self._white, infer_white(picture.pixels))
        return self._white

    def draw(self, picture: Picture, region: Region) -> Image:
        """`region` of `picture` as 8-bit RGB."""
        scale = self._display.scale(picture)
        if picture.encoding.bayer:  # A mosaic cannot be averaged until it has its colors.
            return shrink(scale.apply(region.crop(picture.pixels)), region.size)
        return scale.apply(region.mean(picture.pixels))


def paint(image: Image, mask: Image, color: tuple[int, int, int]) -> None:
    """Set `image` to `color` wherever the uint8 `mask` is not 0."""
    cv2.subtract(image, image, dst=image, mask=mask)
    cv2.add(image, np.array([*color, 0], float), dst=image, mask=mask)
