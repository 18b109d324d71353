"""Every frame of a source has one size, depth and number of channels."""

from collections.abc import Iterable

import cv2
import numpy as np

from noisebench.errors import SourceError
from noisebench.image.arrays import Image


def equal_channels(image: Image) -> bool:
    """Whether an RGB image holds one channel three times."""
    # A few rows settle nearly every color image.
    for part in (image[::64], image):
        red, green, blue = cv2.split(part)
        if not (np.array_equal(red, green) and np.array_equal(red, blue)):
            return False
    return True


def is_mono(samples: Iterable[Image], *, contrast: float = 0) -> bool:
    """Whether these frames come from a mono camera that fills three channels.

    A color camera's black or blown-out frames have equal channels too, so some frame must span
    more than `contrast` DN.
    """
    shown = False
    for image in samples:
        if image.ndim == 2 or not equal_channels(image):
            return False
        shown = shown or np.ptp(image) > contrast
    return bool(shown)


class Uniform:
    """Passes on frames that are like the first, as one channel if the source is `mono`."""

    def __init__(self, first: Image, name: str, *, mono: bool) -> None:
        self._name = name
        self._shape = first.shape[:2] if mono else first.shape
        self._dtype = first.dtype

    def __call__(self, image: Image, name: str) -> Image:
        if image.ndim == 3 and len(self._shape) == 2 and equal_channels(image):
            image = cv2.extractChannel(image, 0)
        if (image.shape, image.dtype) == (self._shape, self._dtype):
            return image
        mixed = "sizes" if image.shape[:2] != self._shape[:2] else "formats"
        raise SourceError(
            f"The frames have mixed {mixed}: {name} is {_describe(image.shape, image.dtype)}, but "
            f"{self._name} is {_describe(self._shape, self._dtype)}. "
            "Use frames from one camera in one mode."
        )


def _describe(shape: tuple[int, ...], dtype: np.dtype[np.generic]) -> str:
    depth = "float" if dtype.kind == "f" else f"{8 * dtype.itemsize}-bit"
    return f"{shape[1]}×{shape[0]} {depth} {'RGB' if len(shape) == 3 else 'mono'}"
