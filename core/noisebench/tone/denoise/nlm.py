"""Non-local means after the curve, as in section IV-B of the paper."""

import cv2
import numpy as np

from noisebench.image.arrays import Image
from noisebench.tone.output import full_scale

_PATCH, _SEARCH = 5, 15
_STRIP = 256
"""Rows filtered at a time, which bounds the memory."""
_STRENGTH = 0.9
"""The filter's h over the error that is left in the image."""


def non_local_means(toned: Image, error: float) -> None:
    """Filter a uint8 or uint16 image in place. `error` is its RMS error, with white at 1."""
    strength = [_STRENGTH * error * full_scale(toned.dtype)]
    # For 16 bits, OpenCV compares patches by their absolute differences only.
    norm = cv2.NORM_L2 if toned.dtype == np.uint8 else cv2.NORM_L1
    margin = (_PATCH + _SEARCH) // 2
    above = toned[:0]
    for top in range(0, len(toned), _STRIP):
        strip = np.concatenate([above, toned[top : top + _STRIP + margin]])
        filtered = cv2.fastNlMeansDenoising(strip, strength, None, _PATCH, _SEARCH, norm)
        toned[top : top + _STRIP] = filtered[len(above) :][:_STRIP]
        above = strip[len(above) :][_STRIP - margin : _STRIP]
