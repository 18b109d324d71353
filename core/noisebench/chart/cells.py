"""What an image holds at each place of a grid: its color, and whether a patch is outlined there."""

from typing import NamedTuple

import cv2
import numpy as np

from noisebench.chart.layout import grid_steps
from noisebench.image.arrays import BoolArray, FloatArray, Image

_STEP = 0.05  # Of the pitch, between samples.
_REACH = 13  # Samples from the center: past the patch's outline, even if the grid is a little off.
_CORE = 3  # Samples from the center that give the color.
_BOX = 5  # The measured box.
_OFFSETS = np.arange(-_REACH, _REACH + 1, dtype=np.float32) * np.float32(_STEP)
_SIZE_TOLERANCE = 0.15  # Of the size.
_CRISPEST = 13  # Regions: just over half a chart.
_DOUBTFUL = 0.1  # The weight of a middle that may be half a gap off.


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
    weights: FloatArray
    """How far that middle deserves trust, up to 1."""


def read_cells(pixels: Image, grid: FloatArray) -> Cells:
    """`grid` is `(rows, columns, 2)`: the expected centers, in pixels."""
    across, down = grid_steps(grid)
    centers = grid.reshape(-1, 2)
    tiles = _rectify(pixels, centers, across, down)
    core, box = (slice(_REACH - size, _REACH + size + 1) for size in (_CORE, _BOX))
    # Per place (n) and axis (a), a band (b) of samples (s) through the center, by channel (c).
    bands = np.stack([tiles[:, core], tiles[:, :, core].swapaxes(1, 2)], axis=1)
    profiles = np.einsum("nabsc->nasc", bands) / bands.shape[2]
    colors = profiles[:, 0, core].mean(axis=1)
    lighter = np.einsum("nasc->nas", profiles - colors[:, None, None]) > 0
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
        sizes = (widths * np.linalg.norm([across, down], axis=2).T).reshape(grid.shape)
        outlined &= _of_usual_size(sizes, outlined, crispness=contrast - 8 * roughness)
    shift = (after - before) / 2
    middles = centers + shift[:, :1] * across + shift[:, 1:] * down
    weights = np.where(_ends_at_frame(lighter, before, after, outlined), 1, _DOUBTFUL)
    return Cells(
        colors, _unevenness(tiles[:, box, box]), contrast, inside, outlined, middles, weights
    )


def _of_usual_size(sizes: FloatArray, outlined: BoolArray, crispness: FloatArray) -> BoolArray:
    """The crispest regions set the size: soft blotches may outnumber a small chart's patches."""
    logs = _without_trend(np.log(np.maximum(sizes, 1e-3)), outlined.reshape(sizes.shape[:2]))
    crispest = np.argsort(-crispness[outlined])[:_CRISPEST]
    usual = np.median(logs[outlined][crispest], axis=0)
    return np.asarray((np.abs(logs - usual) < _SIZE_TOLERANCE).all(axis=1))


def _without_trend(sizes: FloatArray, outlined: BoolArray) -> FloatArray:
    """Log sizes in pixels, less the steady change across the grid that perspective causes.

    Sizes in pitches would not do: a column that is half covered would pass for a bend in the card.
    """
    for axis, index in enumerate(np.mgrid[: len(outlined), : len(outlined.T)]):
        pairs = np.delete(outlined, 0, axis) & np.delete(outlined, -1, axis)
        if pairs.any():
            sizes = sizes - index[..., None] * np.median(np.diff(sizes, axis=axis)[pairs], axis=0)
    return sizes.reshape(-1, 2)


def _ends_at_frame(
    lighter: BoolArray, before: FloatArray, after: FloatArray, outlined: BoolArray
) -> BoolArray:
    """Which regions are darker (or on a white card, lighter) outside, as most are.

    A patch that matches the frame runs on to its neighbor's edge, which pulls its middle aside.
    """
    beyond = np.stack([_REACH - np.ceil(before / _STEP), _REACH + np.ceil(after / _STEP)], axis=2)
    sides = np.take_along_axis(lighter, beyond.astype(int).clip(0, 2 * _REACH), axis=2)
    frame_is_lighter = sides[outlined].sum() > sides[outlined].size / 2
    return np.asarray((sides == frame_is_lighter).all(axis=(1, 2)))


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
