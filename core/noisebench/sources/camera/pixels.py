"""Cameras' pixel formats, by four-character code: which is best, and how each becomes an image."""

from typing import NamedTuple

import cv2
import imagecodecs
import numpy as np

from noisebench.image.arrays import Image
from noisebench.image.channels import Bayer
from noisebench.sources.base import Mode

_COMFORTABLE_PIXELS = 1920 * 1200


class PixelFormat(NamedTuple):
    bits: int = 8
    bayer: Bayer | None = None
    converted: bool = False
    """OpenCV turns it into 8-bit BGR. Any other is taken raw, or OpenCV would cut it to 8 bits."""
    compression: str | None = None


def _mosaics(bits: int, *codes: str) -> dict[str, PixelFormat]:
    patterns: tuple[Bayer, ...] = ("RGGB", "BGGR", "GRBG", "GBRG")
    return {code: PixelFormat(bits, bayer) for code, bayer in zip(codes, patterns, strict=True)}


def _converted(*codes: str) -> dict[str, PixelFormat]:
    return dict.fromkeys(codes, PixelFormat(converted=True))


# Best for measuring first. The codes are from linux/videodev2.h and from DirectShow.
FORMATS = {
    **_mosaics(16, "RG16", "BYR2", "GR16", "GB16"),
    **_mosaics(14, "RG14", "BG14", "GR14", "GB14"),
    **_mosaics(12, "RG12", "BG12", "BA12", "GB12"),
    **_mosaics(10, "RG10", "BG10", "BA10", "GB10"),
    **{f"Y{bits}": PixelFormat(bits) for bits in (16, 14, 12, 10)},
    **_mosaics(8, "RGGB", "BA81", "GRBG", "GBRG"),
    **_converted("BGR3", "RGB3"),
    **dict.fromkeys(("GREY", "Y800"), PixelFormat()),
    **_converted("YUYV", "YUY2", "UYVY", "NV12", "NV21", "YU12", "YV12", "I420"),
    **dict.fromkeys(("MJPG", "JPEG"), PixelFormat(compression="MJPEG")),
}
UNNAMED = "BGR"
"""What is known of a format that OpenCV converts without naming it."""


def pixel_format(code: str) -> PixelFormat:
    return FORMATS.get(code, PixelFormat(converted=True))


def rank(mode: Mode) -> tuple[int, bool, int]:
    """Sorts modes best first: by format, then the largest that still previews smoothly."""
    order = list(FORMATS).index(mode.format) if mode.format in FORMATS else len(FORMATS)
    pixels = mode.width * mode.height
    large = pixels > _COMFORTABLE_PIXELS
    return order, large, pixels if large else -pixels


def unpack(buffer: Image, mode: Mode) -> Image | None:
    """What `VideoCapture.retrieve` gave as an image, or `None` for a frame that arrived broken."""
    if buffer.ndim == 3 and buffer.shape[2] == 3:
        return cv2.cvtColor(buffer, cv2.COLOR_BGR2RGB)
    form = pixel_format(mode.format)
    if form.compression:
        return _decode_jpeg(buffer.tobytes(), mode)
    # Most formats come as one row of bytes, in which each row of the image may be padded.
    levels = buffer.reshape(-1).view(np.uint8)
    dtype = np.dtype("<u2" if form.bits > 8 else "u1")
    stride = len(levels) // mode.height
    if stride < mode.width * dtype.itemsize:
        return None
    rows = levels[: stride * mode.height].reshape(mode.height, stride)
    return rows[:, : mode.width * dtype.itemsize].copy().view(dtype)


def _decode_jpeg(data: bytes, mode: Mode) -> Image | None:
    """OpenCV would fill a cut frame with gray, and complain on standard error."""
    try:
        image = imagecodecs.jpeg8_decode(data)
    except (imagecodecs.Jpeg8Error, ValueError):
        return None
    return image if b"\xff\xd9" in data and image.shape[:2] == (mode.height, mode.width) else None
