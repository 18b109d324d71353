"""Saving images and videos without losing any of their depth."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from noisebench.errors import NoisebenchError
from noisebench.files import StrPath, replacing
from noisebench.image.arrays import Image, as_image
from noisebench.sources.uniform import Uniform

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
_VIDEO_DEPTHS = {".mp4": _ANY[:1], ".mov": _ANY[:1], ".mkv": _ANY[:2], ".avi": _ANY[:2]}


def depths(path: StrPath) -> tuple[str, ...]:
    """The dtypes that an image or video of this name can hold, shallowest first."""
    known, suffix = _DEPTHS | _VIDEO_DEPTHS, Path(path).suffix.lower()
    if suffix not in known:
        raise _unfit(path, "its format is unknown", known)
    return known[suffix]


def write_image(path: StrPath, image: Image) -> None:
    """Save `image`, whole or not at all, in the format of the suffix. A mask becomes 0 and 255."""
    image = _as_levels(image)
    suffix = _check_fit(path, image, _DEPTHS)
    with replacing(path) as scratch:
        _write(scratch, suffix, image)


def write_video(path: StrPath, frames: Iterable[Image], *, rate: float) -> None:
    """Save `rate` frames a second, whole or not at all: lossless as .mkv or .avi, else H.264."""
    from av import FFmpegError

    from noisebench.sources.formats.encoder import encode

    images = map(_as_levels, frames)
    first = next(images, None)
    if first is None or not 0 < rate < np.inf:
        raise NoisebenchError(f"Cannot write {path}: give at least one frame, and a rate above 0.")
    _check_fit(path, first, _VIDEO_DEPTHS)
    uniform = Uniform(first, "frame 1", mono=False)
    rest = (uniform(image, f"frame {number}") for number, image in enumerate(images, 2))
    with replacing(path) as scratch:
        try:
            encode(scratch, first, rest, rate)
        except FFmpegError as error:
            raise OSError(error.errno, error.strerror) from error


def _as_levels(image: Image) -> Image:
    return as_image(image * np.uint8(255) if image.dtype == bool else image)


def _check_fit(path: StrPath, image: Image, formats: dict[str, tuple[str, ...]]) -> str:
    """The suffix of `path`, if it is among `formats` and can hold `image`."""
    suffix, unfit = Path(path).suffix.lower(), ".pgm" if image.ndim == 3 else ".ppm"
    fitting = [name for name in formats if image.dtype.name in formats[name] and name != unfit]
    if suffix not in fitting:
        kind = f"{image.dtype} {'RGB' if image.ndim == 3 else 'mono'}"
        cause = f"{suffix} cannot hold {kind}" if suffix in formats else "its format is unknown"
        raise _unfit(path, cause, fitting or [".tif, one frame at a time"])
    return suffix


def _unfit(path: StrPath, cause: str, suffixes: Iterable[str]) -> NoisebenchError:
    return NoisebenchError(f"Cannot write {path}: {cause}. End the name in {', '.join(suffixes)}.")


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
