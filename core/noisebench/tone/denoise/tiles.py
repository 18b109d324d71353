"""Overlapping tiles, which keep the working memory small whatever the image's size."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import cv2

from noisebench.image.arrays import Image
from noisebench.kernels import CORES

Tile = tuple[slice, slice]
Result = TypeVar("Result")

_ALIGNMENT = 16
"""Keeps a mosaic's pattern, and the grid of each coarser scale, the same in every tile."""
_MAX_THREADS = 6


def split(image: Image, side: int) -> list[Tile]:
    """Tiles of like size, about `side` at most, that cover `image`."""

    def spans(length: int) -> list[slice]:
        count = -(-length // side)
        starts = [length * index // count // _ALIGNMENT * _ALIGNMENT for index in range(count)]
        return [slice(*span) for span in pairwise([*starts, length])]

    return [(rows, columns) for rows in spans(len(image)) for columns in spans(image.shape[1])]


def surround(image: Image, tile: Tile, margin: int) -> tuple[Image, Tile]:
    """The tile with at least `margin` pixels around it, and where it lies within that.

    Past the image's border the pixels are mirrored. The sides are multiples of 16.
    """
    wanted, padding, inner = [], [], []
    for span, length in zip(tile, image.shape, strict=False):
        start, stop = span.start - margin, span.stop + margin
        stop += (start - stop) % _ALIGNMENT
        wanted.append(slice(max(start, 0), stop))
        padding += [max(-start, 0), max(stop - length, 0)]
        inner.append(slice(margin, margin + span.stop - span.start))
    top, bottom, left, right = padding
    padded = cv2.copyMakeBorder(image[*wanted], top, bottom, left, right, cv2.BORDER_REFLECT_101)
    return padded, (inner[0], inner[1])


def on_all_cores(work: Callable[[Tile], Result], tiles: Iterable[Tile]) -> list[Result]:
    with ThreadPoolExecutor(min(CORES, _MAX_THREADS)) as pool:
        return list(pool.map(work, tiles))
