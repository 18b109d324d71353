"""OpenEXR, as float32 with its NaN and infinity kept."""

import struct
from mmap import ACCESS_READ, mmap
from pathlib import Path

import numpy as np
import OpenEXR

from noisebench.errors import SourceError
from noisebench.image.arrays import Image, check_size
from noisebench.sources.formats.stored import Stored, truncated

_LOSSY = ("B44", "DWA")
_TILED, _DEEP_OR_MULTIPART = 0x02, 0x18  # Flags in the version field's second byte.


def open_exr(path: Path, _: bytes) -> Stored:
    _refuse_truncated(path)
    with OpenEXR.File(str(path), header_only=True) as file:
        header = dict(file.header())
    (left, top), (right, bottom) = header["dataWindow"]
    check_size(int(right) - int(left) + 1, int(bottom) - int(top) + 1, str(path))
    names = {channel.name for channel in header["channels"]} - {"A"}
    if not (names >= set("RGB") or len(names) == 1):
        raise SourceError(
            f"{path} has the channels {', '.join(sorted(names))}. Save it as R, G, B or as Y."
        )

    def read(_: int) -> Image:
        with OpenEXR.File(str(path), separate_channels=True) as file:
            planes = [
                file.channels()[name].pixels for name in (names if len(names) == 1 else "RGB")
            ]
            return np.stack(planes, axis=-1, dtype=np.float32)

    codec = header["compression"].name.removesuffix("_COMPRESSION")
    return Stored(read, compression=codec if codec.startswith(_LOSSY) else None)


def _refuse_truncated(path: Path) -> None:
    """The library would print its complaints, so check that the last chunk of pixels is whole."""
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as data:
        if data[5] & _DEEP_OR_MULTIPART:
            return
        table = 8
        while data[table]:  # An attribute: name, type, size and value.
            size_at = data.find(b"\0", data.find(b"\0", table) + 1) + 1
            if size_at < table:
                raise truncated(path)
            table = size_at + 4 + struct.unpack_from("<I", data, size_at)[0]
        first = last = struct.unpack_from("<Q", data, table := table + 1)[0]
        while (table := table + 8) < first:  # The table of offsets ends where the chunks begin.
            (offset,) = struct.unpack_from("<Q", data, table)
            first, last = min(first, offset), max(last, offset)
        size_at = last + (16 if data[5] & _TILED else 4)
        if not first or size_at + 4 + struct.unpack_from("<I", data, size_at)[0] > len(data):
            raise truncated(path)


def write_exr(path: Path, image: Image) -> None:
    channels = {"RGB" if image.ndim == 3 else "Y": image.astype(np.float32, copy=False)}
    header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
    with OpenEXR.File(header, channels) as file:
        file.write(str(path))
