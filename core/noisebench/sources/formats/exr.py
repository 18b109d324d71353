"""OpenEXR, as float32 with its NaN and infinity kept."""

from pathlib import Path

import numpy as np
import OpenEXR

from noisebench.errors import SourceError
from noisebench.image.arrays import Image, check_size
from noisebench.sources.formats.stored import Stored

_LOSSY = ("B44", "DWA")


def open_exr(path: Path, _: bytes) -> Stored:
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


def write_exr(path: Path, image: Image) -> None:
    channels = {"RGB" if image.ndim == 3 else "Y": image.astype(np.float32, copy=False)}
    header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
    with OpenEXR.File(header, channels) as file:
        file.write(str(path))
