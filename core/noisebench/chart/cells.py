"""What an image holds at each place of a grid: its color, and whether a patch is outlined there."""

from typing import NamedTuple

import cv2
import numpy as np

from noisebench.chart.layout import grid_steps
from noisebench.image.arrays import BoolArray, FloatArray, Image

_STEP = 0.05  # Of the pitch, between samples.
_REACH = 13  # Samples from the center: past the patch's outline, even if the grid is a little off.
_CORE = 3
_BOX = 5  # The measured box.
_OFFSETS = np.arange(-_REACH, _REACH + 1, dtype=np.float32) * np.float32(_STEP)
_CRISPEST = 13
_WIDTH_TOLERANCE = 0.1  # Of the pitch.


class Cells(NamedTuple):
    """One row per place."""

    colors: FloatArray
    """`(N, channels)`, DN"""
    unevenness: FloatArray
    """DN: how far the measured box departs from one color."""
    contrast: FloatArray
    """DN between the place and what surrounds it."""
    inside: BoolArray
    """The measured box is within the image."""
    outlined: BoolArray
    """A flat region as large as the other patches ends here on all four sides."""
    centers: FloatArray
    """`(N, 2)`, px: the middle of that region."""


def read_cells(pixels: Image, grid: FloatArray) -> Cells:
    """`grid` is `(rows, columns, 2)`: the expected centers, in pixels."""
    across, down = grid_steps(grid)
    centers = grid.reshape(-1, 2)
    tiles = _rectify(pixels, centers, across, down)
    core, box = (slice(_REACH - size, _REACH + size + 1) for size in (_CORE, _BOX))
    bands = np.stack([tiles[:, core], tiles[:, :, core].swapaxes(1, 2)], axis=1)
    profiles = np.einsum("nabsc->nasc", bands) / bands.shape[2]
    colors = profiles[:, 0, core].mean(axis=1)
    departures = np.einsum("nasc->nas", np.abs(profiles - colors[:, None, None])) / len(colors.T)
    before, after, contrasts = _outline(departures)
    contrast = contrasts.min(axis=1)

    extent = (np.abs(across) + np.abs(down)) * _BOX * _STEP
    last = np.array(pixels.shape[1::-1]) - 1
    inside = ((centers >= extent) & (centers + extent <= last)).all(axis=1)
    roughness = departures[:, :, core].mean(axis=(1, 2))
    widths = before + after
    outlined = inside & (contrast > 4 * roughness) & (widths > 0.5).all(axis=1)
    if outlined.any():
        # The crispest set the size: soft blotches around a small chart may outnumber its patches.
        crispest = np.argsort((8 * roughness - contrast)[outlined])[:_CRISPEST]
        usual = np.median(widths[outlined][crispest], axis=0)
        outlined &= (np.abs(widths - usual) < _WIDTH_TOLERANCE).all(axis=1)
    shift = (after - before) / 2
    middles = centers + shift[:, :1] * across + shift[:, 1:] * down
    return Cells(colors, _unevenness(tiles[:, box, box]), contrast, inside, outlined, middles)


def _rectify(
    pixels: Image, centers: FloatArray, across: FloatArray, down: FloatArray
) -> FloatArray:
    """`(N, samples, samples, channels)`: each place's surroundings, seen square on."""
    origin, right, below = (
        part.T.astype(np.float32)[..., None, None] for part in (centers, across, down)
    )
    size = len(_OFFSETS)
    x, y = (origin + right * _OFFSETS + below * _OFFSETS[:, None]).reshape(2, -1, size)
    tiles = cv2.remap(pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return tiles.reshape(len(centers), size, size, -1).astype(np.float32)


def _outline(departures: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Per place and axis: the distance to the outline on each side, in pitches, and its contrast.

    Both sides are cut at one height, so that blur moves them equally and leaves the middle alone.
    """
    sides = np.stack([departures[..., _REACH::-1], departures[..., _REACH:]])
    contrast = sides[..., :-1].max(axis=3).min(axis=0)
    height = contrast[..., None] * 0.4
    past = np.maximum((sides > height).argmax(axis=3, keepdims=True), 1)
    low, high = np.take_along_axis(sides, past - 1, 3), np.take_along_axis(sides, past, 3)
    fraction = np.clip((height - low) / np.maximum(high - low, 1e-6), 0, 1)
    before, after = (past - 1 + fraction)[..., 0] * _STEP
    return before, after, contrast


def _unevenness(boxes: FloatArray) -> FloatArray:
    """The largest departure of a ninth of each box from its median: noise mostly averages out."""
    count, size, _, channels = boxes.shape
    thirds = np.arange(size) * 3 // size == np.arange(3)[:, None]
    average = (thirds / thirds.sum(axis=1, keepdims=True)).astype(np.float32)
    ninths = np.kron(average, average) @ boxes.reshape(count, -1, channels)
    median = np.sort(ninths, axis=1)[:, 4:5]
    return np.asarray(np.abs(ninths - median).mean(axis=2).max(axis=1))
