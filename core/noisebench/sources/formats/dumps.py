"""Bare arrays on disk: NumPy's `.npy`, and headerless `.raw`."""

from dataclasses import dataclass
from math import prod
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from noisebench.errors import SourceError
from noisebench.image.arrays import Image, check_size
from noisebench.image.encoding import Encoding
from noisebench.sources.formats.stored import Stored, declared_white, truncated


@dataclass(frozen=True)
class RawLayout:
    """A headerless file: frames end to end, one byte a pixel or, past 8 bits, two (low first)."""

    width: int
    height: int
    bits: int

    def __post_init__(self) -> None:
        if min(self.width, self.height) < 1 or not 8 <= self.bits <= 16:
            raise SourceError(
                f"A raw layout of {self.width}×{self.height} at {self.bits} bits is impossible. "
                "Give the size in pixels, and a depth from 8 to 16 bits."
            )
        check_size(self.width, self.height, "The raw layout")


def open_npy(path: Path, _: bytes) -> Stored:
    with path.open("rb") as file:
        first_version = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
        shape, _order, dtype = read_header(file)
        start = file.tell()
    colored = len(shape) > 2 and shape[-1] in (1, 3, 4)
    sizes = shape[:-1] if colored else shape
    if dtype.kind not in "uif" or len(sizes) not in (2, 3) or 0 in shape:
        raise SourceError(
            f"{path} holds {dtype} in shape {shape}, not images. "
            "Save numbers in shape (H, W), (H, W, 3), (N, H, W) or (N, H, W, 3)."
        )
    check_size(sizes[-1], sizes[-2], str(path))
    if start + prod(shape) * dtype.itemsize > path.stat().st_size:
        raise truncated(path)

    def read(index: int) -> Image:
        # Mapped anew for each frame, so that the frames already read leave memory.
        mapped = np.load(path, mmap_mode="r", allow_pickle=False)
        return np.array(mapped[index] if len(sizes) == 3 else mapped, order="C")

    return Stored(read, count=sizes[0] if len(sizes) == 3 else 1)


def open_headerless(path: Path, layout: RawLayout | None) -> Stored:
    if layout is None:
        raise SourceError(
            f"{path} has no header. Give its width, height and bit depth with the `raw` option "
            "(--raw WIDTHxHEIGHTxBITS), and a mosaic's pattern with `bayer` (--bayer)."
        )
    dtype = np.dtype("u1" if layout.bits == 8 else "<u2")
    shape = (layout.height, layout.width)
    frame_bytes = prod(shape) * dtype.itemsize
    count, spare = divmod(path.stat().st_size, frame_bytes)
    if spare:
        raise SourceError(
            f"{path} has {path.stat().st_size:,} bytes, but a frame of {layout.width}×"
            f"{layout.height} at {layout.bits} bits takes {frame_bytes:,}. It is truncated, "
            "packed or of another size: check the `raw` option (--raw)."
        )

    def load(index: int) -> Image:
        return np.fromfile(path, dtype, prod(shape), offset=index * frame_bytes).reshape(shape)

    def bits_used(image: Image) -> int:
        return int(np.bitwise_or.reduce(image, axis=None))

    top = 2**layout.bits - 1
    shift = 8 * dtype.itemsize - layout.bits
    if not bits_used(load(0)) & (2**shift - 1):
        top <<= shift

    def read(index: int) -> Image:
        image = load(index)
        if bits_used(image) & ~top:
            raise SourceError(
                f"{path} holds levels that do not fit {layout.bits} bits. Check the depth in the "
                "`raw` option (--raw), and that each pixel's low byte comes first."
            )
        return image

    return Stored(read, count=count, encoding=Encoding(white_level=declared_white(top)))
