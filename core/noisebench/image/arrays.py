"""Array types, and the check that an array is an image at all."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from noisebench.errors import NoisebenchError

Image = NDArray[Any]
"""`(H, W)` for mono or a mosaic, `(H, W, 3)` for RGB; levels in DN exactly as stored."""
FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]

MAX_PIXELS = 160_000_000


def check_size(width: int, height: int, what: str = "The image") -> None:
    """Refuse a size past the limit, before any memory is spent on it."""
    if width * height > MAX_PIXELS:
        raise NoisebenchError(
            f"{what} is {width}×{height}, past the size limit of {MAX_PIXELS // 10**6} megapixels. "
            "Crop it."
        )


def as_image(array: object) -> Image:
    """`array` as a C-ordered image of uint8, uint16 or float32, its levels unchanged."""
    image = np.asarray(array)
    if image.ndim == 3 and image.shape[2] in (1, 4):
        image = image[..., 0] if image.shape[2] == 1 else image[..., :3]
    shaped = image.ndim == 2 or (image.ndim == 3 and image.shape[2] == 3)
    if not shaped or image.size == 0 or image.dtype.kind not in "uif":
        raise NoisebenchError(
            f"An array of {image.dtype} with shape {image.shape} is not an image. "
            "Pass numbers in shape (H, W) or (H, W, 3)."
        )
    check_size(image.shape[1], image.shape[0])
    if image.dtype == np.uint8:
        return np.ascontiguousarray(image)
    fits_16_bits = image.dtype == np.uint16 or (
        image.dtype.kind != "f" and image.min() >= 0 and image.max() <= 65535
    )
    return np.ascontiguousarray(image, np.uint16 if fits_16_bits else np.float32)
