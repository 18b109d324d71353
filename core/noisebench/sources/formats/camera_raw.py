"""DNG and camera raw files: the mosaic itself, with the file's own pattern and levels."""

import io
from pathlib import Path
from typing import Any, get_args

import numpy as np
import rawpy
import tifffile

from noisebench.errors import SourceError
from noisebench.image.arrays import check_size
from noisebench.image.channels import Bayer, as_bayer
from noisebench.image.encoding import Encoding
from noisebench.sources.formats.stored import Stored, truncated


def open_camera_raw(path: Path, _: bytes) -> Stored:
    lossy = path.suffix.lower() == ".dng" and _check_dng(path)
    with rawpy.RawPy() as raw:
        try:
            # From memory, because LibRaw cannot open every path that Python can.
            raw.open_buffer(io.BytesIO(path.read_bytes()))
        except rawpy.LibRawFileUnsupportedError as error:
            raise SourceError(
                f"{path} is damaged, or from a camera that is not supported. Convert it to DNG."
            ) from error
        check_size(raw.sizes.raw_width, raw.sizes.raw_height, str(path))
        raw.unpack()
        image = raw.raw_image_visible.copy()
        if image.ndim == 3:
            image = image[..., : raw.num_colors]
        black = np.mean(raw.black_level_per_channel[: 4 if image.ndim == 2 else raw.num_colors])
        settings = {"exposure": 1000 * raw.other.shutter_speed, "gain": raw.other.iso_speed}
        return Stored(
            lambda _: image,
            encoding=Encoding(_pattern(raw, path), float(black), float(raw.white_level)),
            compression="JPEG" if lossy else None,
            settings={name: float(f"{value:.6g}") for name, value in settings.items() if value > 0},
            units={"exposure": "ms", "gain": "ISO"},
        )


def _check_dng(path: Path) -> bool:
    """Whether the main image is lossy. LibRaw would decode a truncated one as far as it goes."""
    with tifffile.TiffFile(path) as tiff:
        first = tiff.pages.first
        pages = [first, *(page.aspage() for page in first.pages or ())]
        main = max(pages, key=lambda page: (not page.is_reduced, page.size))
        check_size(main.imagewidth, main.imagelength, str(path))
        ends = map(sum, zip(main.dataoffsets, main.databytecounts, strict=True))
        if max(ends) > tiff.filehandle.size:
            raise truncated(path)
        return bool(main.compression == tifffile.COMPRESSION.JPEG_LOSSY)


def _pattern(raw: Any, path: Path) -> Bayer | None:
    if raw.raw_type != rawpy.RawType.Flat or raw.num_colors == 1:
        return None
    top, left = raw.sizes.top_margin, raw.sizes.left_margin
    colors = [raw.raw_color(top + row, left + column) for row in (0, 1) for column in (0, 1)]
    pattern = "".join(chr(raw.color_desc[color]) for color in colors)
    if raw.raw_pattern.shape != (2, 2) or pattern not in get_args(Bayer):
        raise SourceError(
            f"{path} has a color filter other than 2×2 Bayer, such as X-Trans, which is not "
            "supported. Develop the frames to linear TIFF, with noise reduction off."
        )
    return as_bayer(pattern)
