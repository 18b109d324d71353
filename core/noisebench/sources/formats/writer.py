"""Saving an image without losing any of its depth."""

from pathlib import Path

import cv2
import numpy as np

from noisebench.errors import NoisebenchError
from noisebench.files import StrPath, replacing
from noisebench.image.arrays import Image, as_image

_ANY = ("uint8", "uint16", "float32")
_DEPTHS = {
    ".png": _ANY[:2],
    ".tif": _ANY,
    ".tiff": _ANY,
    ".jpg": _ANY[:1],
    ".jpeg": _ANY[:1],
    ".bmp": _ANY[:1],
    ".pgm": _ANY[:2],
    ".ppm": _ANY[:2],
    ".exr": _ANY[2:],
    ".npy": _ANY,
}
WRITABLE_SUFFIXES = tuple(_DEPTHS)


def write_image(path: StrPath, image: Image) -> None:
    """Save `image`, whole or not at all, in the format of the suffix. A mask becomes 0 and 255."""
    suffix = Path(path).suffix.lower()
    image = as_image(image * np.uint8(255) if image.dtype == bool else image)
    unfit = ".pgm" if image.ndim == 3 else ".ppm"
    fitting = [name for name in _DEPTHS if image.dtype.name in _DEPTHS[name] and name != unfit]
    if suffix not in fitting:
        kind = f"{image.dtype} {'RGB' if image.ndim == 3 else 'mono'} image"
        cause = f"{suffix} cannot hold a {kind}" if suffix in _DEPTHS else "its format is unknown"
        raise NoisebenchError(
            f"Cannot write {path}: {cause}. End the name in one of {', '.join(fitting)}."
        )
    with replacing(path) as scratch:
        _write(scratch, suffix, image)


def _write(path: Path, suffix: str, image: Image) -> None:
    if suffix in (".tif", ".tiff"):
        import tifffile

        tifffile.imwrite(path, image, photometric="rgb" if image.ndim == 3 else "minisblack")
    elif suffix == ".exr":
        from noisebench.sources.formats.exr import write_exr

        write_exr(path, image)
    elif suffix == ".npy":
        with path.open("wb") as file:
            np.save(file, image)
    else:
        bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR) if image.ndim == 3 else image
        encoded, data = cv2.imencode(suffix, bgr)
        if not encoded:
            raise OSError(f"the image is too large for {suffix}")
        path.write_bytes(data.data)
