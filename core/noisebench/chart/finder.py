"""Find the chart in an image, and follow it from frame to frame."""

from os import PathLike

import numpy as np

from noisebench.chart.blobs import find_blobs
from noisebench.chart.lattice import find_lattices
from noisebench.chart.layout import Chart
from noisebench.chart.placement import arrange, settle
from noisebench.chart.pyramid import Level, build_pyramid
from noisebench.image.arrays import Image, as_image
from noisebench.image.channels import Bayer, as_bayer, channel_names
from noisebench.image.mosaic import looks_like_mosaic

_MIN_SIDE = 24  # px: four rows of the smallest patches that can be found.
_STILL, _WAVER = 0.025, 0.15  # Of the pitch.


def find_chart(image: Image | str | PathLike[str], *, bayer: str | None = None) -> Chart | None:
    """The ColorChecker in a mono, RGB or mosaic image, or `None` unless it is surely there."""
    if not isinstance(image, np.ndarray):
        from noisebench.sources import read_picture  # Only files need the readers.

        image, encoding = read_picture(image, bayer=bayer)
        bayer = encoding.bayer
    return follow_chart(image, None, bayer=bayer)


def follow_chart(image: Image, previous: Chart | None, *, bayer: str | None = None) -> Chart | None:
    """Like `find_chart`, but quick near `previous`, which it returns while nothing has changed."""
    pixels, pattern = as_image(image), as_bayer(bayer)
    channel_names(pixels, pattern)  # Refuses a pattern for an RGB image.
    if min(pixels.shape[:2]) < _MIN_SIDE:
        return None
    for candidate in _patterns(pixels, pattern):
        if not (pyramid := build_pyramid(pixels, candidate)):
            break
        if chart := (previous and settle(pyramid, previous)) or _search(pyramid):
            return previous if previous and _unchanged(chart, previous) else chart
    return None


def _patterns(pixels: Image, declared: Bayer | None) -> tuple[Bayer | None, ...]:
    """An undeclared mosaic has green on either diagonal. Red and blue may be swapped anyway."""
    if declared is None and pixels.ndim == 2 and looks_like_mosaic(pixels):
        return "RGGB", "GRBG"
    return (declared,)


def _search(pyramid: list[Level]) -> Chart | None:
    """Coarse levels first: they are cheap, and hold the large charts of a bench."""
    for level in reversed(pyramid):
        for lattice in find_lattices(find_blobs(level.pixels)):
            if (guess := arrange(level, lattice)) and (chart := settle(pyramid, guess)):
                return chart
    return None


def _unchanged(chart: Chart, previous: Chart) -> bool:
    moved = np.linalg.norm(chart.centers - previous.centers, axis=1)[chart.visible]
    # A half-covered patch may waver alone; a chart that moves takes most patches with it.
    still = np.percentile(moved, 75) < _STILL * chart.pitch and moved.max() < _WAVER * chart.pitch
    return bool(still and np.array_equal(chart.visible, previous.visible))
