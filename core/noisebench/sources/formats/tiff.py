"""TIFF images and stacks: plain, BigTIFF, ImageJ and OME, read one frame at a time."""

import struct
from contextlib import ExitStack
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from tifffile import COMPRESSION, PHOTOMETRIC, TiffFile

from noisebench.errors import SourceError
from noisebench.image.arrays import Image, check_size
from noisebench.image.encoding import Encoding
from noisebench.sources.formats.stored import Stored, declared_white, truncated

_JPEG = {COMPRESSION.OJPEG, COMPRESSION.JPEG, COMPRESSION.ALT_JPEG, COMPRESSION.JPEG_LOSSY}
_READABLE = {
    PHOTOMETRIC.MINISBLACK,
    PHOTOMETRIC.MINISWHITE,
    PHOTOMETRIC.RGB,
    PHOTOMETRIC.PALETTE,
    PHOTOMETRIC.CFA,
}
# Time; depth, which is what ImageJ calls any plain stack; and tifffile's two unnamed axes.
_FRAME_AXES = "TZIQ"


def open_tiff(path: Path, _: bytes) -> Stored:
    with ExitStack() as on_failure:
        tiff = on_failure.enter_context(TiffFile(path))
        page = tiff.pages.first
        check_size(page.imagewidth, page.imagelength, str(path))
        _refuse_truncated(tiff, path)
        # A program that appends frame by frame makes a series of each.
        runs = [
            _Run(tiff, series, path) for series in tiff.series if not series.keyframe.is_reduced
        ]
        if tiff.is_ome and len(runs) > 1:
            raise SourceError(
                f"{path} holds {len(runs)} separate images or stage positions. "
                "Save one of them as its own stack."
            )
        frames = [(run, index) for run in runs for index in range(run.count)]
        page = runs[0].page
        packed = page.sampleformat == 1 and 8 < page.bitspersample < 16
        return Stored(
            lambda index: _Run.read(*frames[index]),
            count=len(frames),
            encoding=Encoding(
                white_level=declared_white(2**page.bitspersample - 1) if packed else None
            ),
            compression="JPEG" if page.compression in _JPEG else None,
            close=on_failure.pop_all().close,
        )


def _refuse_truncated(tiff: TiffFile, path: Path) -> None:
    """tifffile reads as many pages as are there, which would pass for a shorter stack."""
    file, last = tiff.filehandle, tiff.pages[len(tiff.pages) - 1]
    file.seek(tiff.pages.next_page_offset or 0)
    (next_page,) = struct.unpack(tiff.tiff.offsetformat, file.read(tiff.tiff.offsetsize))
    end = max(map(sum, zip(last.dataoffsets, last.databytecounts, strict=True)))
    if len(tiff.pages) == 1:  # ImageJ describes a large stack by its first page alone.
        end += ((tiff.imagej_metadata or {}).get("images", 1) - 1) * sum(last.databytecounts)
    if next_page or end > file.size:
        raise truncated(path)


class _Run:
    """One series of pages, arranged into frames by the axes that the file declares."""

    def __init__(self, tiff: TiffFile, series: tifffile.TiffPageSeries, path: Path) -> None:
        self.tiff, self.series, self.path = tiff, series, path
        self.page: Any = series.keyframe
        page = self.page
        check_size(page.imagewidth, page.imagelength, str(path))
        if page.photometric not in _READABLE and page.compression not in _JPEG:
            raise SourceError(
                f"{path} is stored as {PHOTOMETRIC(page.photometric).name}. Save it as gray or RGB."
            )
        axes = [axis for axis in zip(series.axes, series.shape, strict=True) if axis[1] > 1]
        axes = axes[: len(axes) - sum(size > 1 for size in page.shape)]
        channels = prod(size for name, size in axes if name in "CS")
        samples = page.samplesperpixel
        gray_with_alpha = samples == 2 and page.extrasamples[0] > 0
        if channels * samples not in (1, 3) and not (
            channels == 1
            and (gray_with_alpha or (samples, page.photometric) == (4, PHOTOMETRIC.RGB))
        ):
            raise SourceError(
                f"{path} declares {channels * samples} channels, which are not frames in time. "
                "Save one channel as its own stack; if they are frames, label that axis as time."
            )
        others = [name for name, _ in axes if name not in "CS"]
        if len(others) > 1 or not set(others) <= set(_FRAME_AXES):
            raise SourceError(
                f"{path} has the axes {series.axes} with sizes {series.shape}, so its pages are "
                "not one scene over time. Save the frames of one plane as their own stack."
            )
        numbers = np.arange(prod(size for _, size in axes)).reshape([size for _, size in axes])
        if len(axes) == 2 and axes[0][0] in "CS":
            numbers = numbers.T
        self.page_numbers = numbers.reshape(-1, channels)
        self.count = len(self.page_numbers)

    def read(self, index: int) -> Image:
        planes = [self._read_page(int(number)) for number in self.page_numbers[index]]
        return planes[0] if len(planes) == 1 else np.dstack(planes)

    def _read_page(self, number: int) -> Image:
        page, start = self.page, self.series.dataoffset
        image: Image
        if start is not None:
            self.tiff.filehandle.seek(start + number * page.nbytes)
            image = self.tiff.filehandle.read_array(
                self.tiff.byteorder + page.dtype.char, page.size
            )
            image = image.reshape(page.shape)
        elif (stored := self.series[number]) is not None:
            image = stored.asarray()
        else:
            raise truncated(self.path)
        if page.axes == "SYX":
            image = np.moveaxis(image, 0, -1)
        # ImageJ's palette is false color over the real levels.
        if page.photometric == PHOTOMETRIC.PALETTE and not self.tiff.is_imagej:
            colors = page.colormap.T
            image = (colors >> 8 if colors.max() > 255 else colors).astype(np.uint8)[image]
        return image[..., 0] if page.samplesperpixel == 2 else image
