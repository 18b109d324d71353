"""The bounded sample of each frame that is measured: small square tiles."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from noisebench.chart.layout import Chart
from noisebench.errors import MeasurementError
from noisebench.image.arrays import FloatArray, Image, IntArray
from noisebench.image.channels import Bayer, planes

NO_PATCH = 24
"""The label of a pixel outside every patch."""

_SIDES = (16, 8, 4)
_STEEP_SHARE = 1 / 8
_PATCH_SHARE = 0.4


@dataclass(frozen=True, eq=False)
class Tiles:
    """Tiles on the chart's patches, on the scene's steepest detail, and at all of its levels.

    A sample has the axes (channel, tile, row, column).
    """

    bayer: Bayer | None
    bands: IntArray
    """Per tile, its row in the grid of tiles."""
    columns: IntArray
    patches: IntArray
    """(tile, row, column): each pixel's patch, 0 to 23, or `NO_PATCH`."""
    steep: int
    """This many tiles come first because they show motion best."""

    @classmethod
    def choose(cls, frame: Image, bayer: Bayer | None, chart: Chart | None, values: int) -> Self:
        """The tiles of `frame` that tell most, with about `values` values in all."""
        channels = planes(frame, bayer)
        height, width = np.min([plane.shape for plane in channels], axis=0)
        side = next((side for side in _SIDES if 2 * side <= min(height, width)), None)
        if side is None:
            raise MeasurementError(
                f"Frames of {frame.shape[1]}×{frame.shape[0]} pixels are too small to measure. "
                f"Give at least {2 * _SIDES[-1]} pixels each way for every channel."
            )
        grid = height // side, width // side
        count = values // (len(channels) * side**2)
        colors, contrast = _survey(frame, bayer, grid, side)
        labels = _patch_labels(chart, grid, side, 2 if bayer else 1)

        steep = np.argsort(-contrast)[: min(int(count * _STEEP_SHARE), len(contrast) // 2)]
        on_patches = _on_patches(labels, side, max(1, round(count * _PATCH_SHARE / NO_PATCH)))
        wanted = np.concatenate([steep, on_patches, _across_levels(colors, contrast)])
        chosen = wanted[np.sort(np.unique(wanted, return_index=True)[1])][:count]

        bands, columns = np.divmod(chosen, grid[1])
        return cls(bayer, bands, columns, _cut(labels, bands, columns, side), len(steep))

    def sample(self, frame: Image) -> Image:
        side = self.patches.shape[-1] * (2 if self.bayer else 1)
        column = _cut(frame, self.bands, self.columns, side).reshape(-1, side, *frame.shape[2:])
        channels = cv2.split(column) if frame.ndim == 3 else planes(column, self.bayer)
        return _finite(np.array(channels).reshape(-1, *self.patches.shape))


def _cut(image: Image, bands: IntArray, columns: IntArray, side: int) -> Image:
    """(tile, row, values of the row)."""
    height, width = (length // side for length in image.shape[:2])
    grid = image[: height * side, : width * side].reshape(height, side, width, -1)
    return np.asarray(grid[bands, :, columns])


def _finite(values: Image) -> Image:
    """NaN, and values that no camera gives, become 0 and are left out like any dead pixel."""
    return np.where(np.abs(values) < 2.0**32, values, 0) if values.dtype.kind == "f" else values


def _survey(
    frame: Image, bayer: Bayer | None, grid: tuple[int, int], side: int
) -> tuple[FloatArray, FloatArray]:
    """Each tile's mean per channel, and its contrast.

    Both come from 4×4 averages, so choosing by them does not favor pixels whose noise was low.
    """
    rows, columns = grid
    parts = planes(frame, bayer) if bayer else [frame]
    small = np.dstack([_quarter(part[: rows * side, : columns * side]) for part in parts])
    small = _finite(small).astype(np.float32)
    cell = side // 4
    window = np.ones((cell, cell), np.uint8)
    gray = small @ np.ones(small.shape[2], np.float32)
    contrast = cv2.morphologyEx(gray, cv2.MORPH_GRADIENT, window, anchor=(0, 0))[::cell, ::cell]
    colors = cv2.resize(small, (columns, rows), interpolation=cv2.INTER_AREA)
    return np.asarray(colors, np.float32).reshape(rows * columns, -1), np.asarray(
        contrast, np.float32
    ).ravel()


def _quarter(image: Image) -> Image:
    for _ in range(2):  # OpenCV halves much faster than it quarters.
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return image


def _across_levels(colors: FloatArray, contrast: FloatArray) -> IntArray:
    """Every tile, in an order that visits each color in turn and takes its flat tiles first."""
    bins = 40 if colors.shape[1] == 1 else 10
    position = np.sqrt((colors - colors.min(axis=0)) / (np.ptp(colors, axis=0) + 1e-30))
    strata = np.minimum(position * bins, bins - 1).astype(int) @ bins ** np.arange(colors.shape[1])
    _, strata, sizes = np.unique(strata, return_inverse=True, return_counts=True)
    starts = np.cumsum(sizes) - sizes
    quiet = contrast[np.lexsort((contrast, strata))][starts + sizes // 4]
    rough = contrast > 2.5 * np.minimum(quiet[strata], 2 * np.median(contrast))
    shuffle = np.random.default_rng(0).random(len(strata))
    turn = np.empty(len(strata))
    turn[np.argsort(2 * strata + rough + shuffle)] = np.arange(len(strata)) - starts.repeat(sizes)
    # A rough tile waits, since its color may be only the mix at an edge.
    return np.argsort((turn + shuffle) * (1 + 3 * rough) + rough)


def _patch_labels(chart: Chart | None, grid: tuple[int, int], side: int, scale: int) -> IntArray:
    labels = np.full((grid[0] * side, grid[1] * side), NO_PATCH, np.uint8)
    if chart is not None:
        for patch, box in enumerate(np.rint(chart.boxes / scale).astype(np.int32)):
            cv2.fillConvexPoly(labels, box, patch)
    return labels


def _on_patches(labels: IntArray, side: int, each: int) -> IntArray:
    """The `each` tiles that lie most fully inside each patch."""
    coarse = labels[1::4, 1::4]
    y, x = np.nonzero(coarse != NO_PATCH)
    columns, cell = labels.shape[1] // side, side // 4
    pairs = (y // cell * columns + x // cell) * NO_PATCH + coarse[y, x]
    pairs, overlap = np.unique(pairs, return_counts=True)
    tiles, patches = np.divmod(pairs[np.lexsort((-overlap, pairs % NO_PATCH))], NO_PATCH)
    return np.asarray(tiles[np.arange(len(tiles)) - np.searchsorted(patches, patches) < each])
