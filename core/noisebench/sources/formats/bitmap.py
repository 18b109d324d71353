"""PNG, JPEG, BMP, PGM and PPM. Each header is checked before any pixel is decoded."""

import re
import struct
from pathlib import Path

import cv2
import imagecodecs
import numpy as np

from noisebench.errors import SourceError
from noisebench.image.arrays import Image, check_size
from noisebench.image.encoding import Encoding
from noisebench.sources.formats.stored import Stored, declared_white, truncated
from noisebench.sources.opencv import silence_opencv

_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_JPEG_LOSSLESS, _JPEG_SCAN, _JPEG_EXIF = 0xC3, 0xDA, 0xE1
_JPEG_MARKER = re.compile(rb"\xff([^\x00\xff])")
_PNM_HEADER = re.compile(rb"P([2356])" + 3 * rb"(?:\s|#[^\r\n]*+)++(\d++)" + rb"\s")


def open_png(path: Path, head: bytes) -> Stored:
    width, height = struct.unpack_from(">II", head, 16)
    check_size(width, height, str(path))

    def read(_: int) -> Image:
        data = path.read_bytes()
        if data.rfind(b"IEND") < 0:
            raise truncated(path)
        image = imagecodecs.png_decode(data)
        return image[..., 0] if image.shape[2:] == (2,) else image

    return Stored(read)


def open_jpeg(path: Path, _: bytes) -> Stored:
    data = path.read_bytes()
    segments, scan = _jpeg_segments(data)
    # The decoder would fill the missing rows with gray.
    if data.find(b"\xff\xd9", scan) < 0:
        raise truncated(path)
    (frame,) = _JPEG_FRAMES & segments.keys()
    bits, height, width, channels = struct.unpack_from(">BHHB", segments[frame])
    check_size(width, height, str(path))
    if channels not in (1, 3):
        raise SourceError(f"{path} is CMYK, which no camera delivers. Save it as RGB.")
    return Stored(
        lambda _: imagecodecs.jpeg_decode(data),
        encoding=Encoding(white_level=declared_white(2**bits - 1)),
        compression=None if frame == _JPEG_LOSSLESS else "JPEG",
        orientation=_orientation(segments.get(_JPEG_EXIF, b"")),
    )


def _jpeg_segments(data: bytes) -> tuple[dict[int, bytes], int]:
    """The first segment of each kind before the pixels, and the offset at which those begin."""
    segments: dict[int, bytes] = {}
    offset = 2
    while _JPEG_SCAN not in segments and (marker := _JPEG_MARKER.search(data, offset)):
        start = marker.end()
        offset = start + int.from_bytes(data[start : start + 2])
        segments.setdefault(marker[1][0], data[start + 2 : offset])
    return segments, offset


def _orientation(exif: bytes) -> int:
    """The value of tag 0x0112, one SHORT, in either byte order."""
    big_endian = exif.startswith(b"Exif\0\0MM")
    entry = struct.pack(">HHI" if big_endian else "<HHI", 0x0112, 3, 1)
    value = exif.partition(entry)[2][:2]
    return int.from_bytes(value, "big" if big_endian else "little") or 1


def open_bmp(path: Path, head: bytes) -> Stored:
    old_header = head[14] == 12
    width, height = struct.unpack_from("<HH" if old_header else "<ii", head, 18)
    check_size(width, abs(height), str(path))

    def read(_: int) -> Image:
        silence_opencv()
        image = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYCOLOR)
        if image is None:
            raise truncated(path)
        return cv2.cvtColor(image, cv2.COLOR_BGR2RGB) if image.ndim == 3 else image

    return Stored(read)


def open_pnm(path: Path, head: bytes) -> Stored:
    header = _PNM_HEADER.match(head)
    if not header:
        raise truncated(path)
    kind, width, height, top = map(int, header.groups())
    check_size(width, height, str(path))
    shape = (height, width, 3 if kind in (3, 6) else 1)
    count, dtype = height * width * shape[2], np.dtype(">u2" if top > 255 else "u1")

    def read(_: int) -> Image:
        if kind in (2, 3):
            levels = np.array(path.read_bytes()[header.end() :].split(), dtype)
        else:
            # A header written in text mode on Windows ends in two bytes, not one.
            spare = path.stat().st_size - header.end() - count * dtype.itemsize
            crlf = spare == 1 and head.startswith(b"\r\n", header.end() - 1)
            levels = np.fromfile(path, dtype, count, offset=header.end() + crlf)
        if levels.size < count:
            raise truncated(path)
        if declared_white(top) and levels.max() > top:
            raise SourceError(
                f"{path} holds levels above its stated maximum of {top}, as when the bytes of each "
                "pixel are swapped. Save it again, high byte first, or as TIFF."
            )
        return levels.astype(dtype.newbyteorder("="), copy=False).reshape(shape)

    return Stored(read, encoding=Encoding(white_level=declared_white(top)))
