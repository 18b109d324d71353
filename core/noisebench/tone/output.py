"""Tone-mapped images: how their pixels are stored, and how close they are to a reference."""

import cv2
import numpy as np
from numpy.typing import DTypeLike

from noisebench.errors import NoisebenchError
from noisebench.image.arrays import FloatArray, Image

_DTYPES = ("uint8", "uint16", "float16", "float32", "float64")


def output_dtype(
    asked: DTypeLike | None, given: np.dtype[np.generic], white: float
) -> np.dtype[np.generic]:
    """The type whose range the output fills: that `asked` for, or by default the input's."""
    if asked is None and given.name not in _DTYPES:
        return np.dtype("uint8" if white <= 255 else "uint16")
    try:
        return np.dtype(_DTYPES[_DTYPES.index(np.dtype(given if asked is None else asked).name)])
    except (TypeError, ValueError) as error:
        raise NoisebenchError(
            f"The output cannot be of type {asked!r}. Use one of {', '.join(_DTYPES)}."
        ) from error


def full_scale(dtype: np.dtype[np.generic]) -> float:
    """White in a tone-mapped image."""
    if dtype.name not in _DTYPES:
        raise NoisebenchError(f"{dtype} does not say where white is. Tone-map with a `dtype`.")
    return 1.0 if dtype.kind == "f" else 2.0 ** (8 * dtype.itemsize) - 1


def stored(values: FloatArray, dtype: np.dtype[np.generic]) -> Image:
    """Outputs from 0 to 1 as pixels of `dtype`."""
    return (values if dtype.kind == "f" else values * full_scale(dtype) + 0.5).astype(dtype)


def psnr(result: Image, reference: Image, *, ignore_bias: bool = False) -> float:
    """Peak signal-to-noise ratio in dB of two tone-mapped images, whose dtypes may differ.

    `ignore_bias` gives the paper's eq. 25, which takes the error's variance for its mean square.
    """
    if result.shape != reference.shape:
        raise NoisebenchError(
            f"Images of shapes {result.shape} and {reference.shape} cannot be compared. "
            "Tone-map both from the same source."
        )
    a, b = (image.reshape(len(image), -1) for image in (result, reference))
    error = cv2.addWeighted(
        a, 1 / full_scale(a.dtype), b, -1 / full_scale(b.dtype), 0, dtype=cv2.CV_32F
    )
    bias, deviation = (figure.item() for figure in cv2.meanStdDev(error))
    power = deviation**2 + (0 if ignore_bias else bias**2)
    # Below this, only the rounding of float32 is left.
    return float(-10 * np.log10(power)) if power > 1e-14 else np.inf
