"""Squares of a scene that are flat, cut from every frame."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from noisebench.chart.layout import Chart
from noisebench.image.arrays import BoolArray, FloatArray, Image, IntArray
from noisebench.image.channels import planes
from noisebench.model.profile import Profile

SCENE_SIDE = 20
_CHART_SIDES = 16, 40  # A smaller patch has too few pixels, a larger one more than are needed.
_CANDIDATES = 500
_KEPT = 80
_BLOCK = 4


def flat_tiles(frames: Sequence[Image], profile: Profile, chart: Chart | None) -> FloatArray:
    """`(frames, channels, tiles, side, side)`: the chart's patches, or else the flattest areas.

    A scene with nothing flat gives its noise on the flat levels that its tiles average.
    """
    height, width = (length // (2 if profile.bayer else 1) for length in frames[0].shape[:2])
    if chart is not None:
        corners, side = _inside_patches(chart, 2 if profile.bayer else 1, height, width)
        if side >= _CHART_SIDES[0] and len(corners) >= 6:
            tiles = cut(frames, profile, corners, side)
            structure = _structure(tiles, profile)
            return tiles[:, :, structure <= 3 * np.median(structure)]  # The rest are covered.
    corners = spread(height, width, SCENE_SIDE, _CANDIDATES)
    pair = cut([frames[0], frames[-1]], profile, corners, SCENE_SIDE)
    structure = _structure(pair, profile)
    flat = np.flatnonzero((structure < 2) & unclipped(pair, profile).any(axis=0))
    if len(flat) >= 8:
        chosen = flat[_across_levels(pair[0, :, flat].mean(axis=(1, 2, 3)))]
        return cut(frames, profile, corners[chosen], SCENE_SIDE)
    tiles = cut(frames, profile, corners[np.argsort(structure)[:_KEPT]], SCENE_SIDE)
    scene = tiles.mean(axis=0)
    noise = (tiles - scene) * (len(frames) / (len(frames) - 1)) ** 0.5
    return np.asarray(scene.mean(axis=(-2, -1), keepdims=True) + noise)


def spread(height: int, width: int, side: int, most: int) -> IntArray:
    """Top-left `(row, column)` of up to `most` separate squares, evenly over the frame."""
    pitch = max(side, (height * width / most) ** 0.5)
    rows, columns = (
        ((np.arange(count) + 0.5) * length / count - side / 2).astype(int)
        for length in (height, width)
        for count in [max(int(length / pitch), 1)]
    )
    return np.stack(np.meshgrid(rows, columns), axis=-1).reshape(-1, 2)


def cut(frames: Sequence[Image], profile: Profile, corners: IntArray, side: int) -> FloatArray:
    """`(frames, channels, tiles, side, side)` from top-left `corners` in each channel's plane."""
    tiles = [
        [
            sliding_window_view(plane, (side, side))[corners[:, 0], corners[:, 1]]
            for plane in planes(frame, profile.bayer)
        ]
        for frame in frames
    ]
    return np.nan_to_num(np.array(tiles, np.float32), copy=False, posinf=0, neginf=0)


def unclipped(tiles: FloatArray, profile: Profile) -> BoolArray:
    """`(channels, tiles)`: where the noise is whole, not cut off at either end of the range."""
    first = tiles[0]
    at_limit = (first <= 0) | (first >= profile.white_level)
    return np.asarray((at_limit.mean(axis=(-2, -1)) < 0.05) & (first.std(axis=(-2, -1)) > 0))


def _across_levels(levels: FloatArray) -> IntArray:
    """Indices of a fair sample, and of more that keep a wall from crowding out rarer levels."""
    order = np.argsort(levels)
    rare = np.searchsorted(levels[order], np.linspace(levels.min(), levels.max(), _KEPT // 2))
    fair = np.linspace(0, len(order) - 1, _KEPT).astype(int)
    return np.asarray(order[np.union1d(fair, rare.clip(max=len(order) - 1))])


def _inside_patches(chart: Chart, cell: int, height: int, width: int) -> tuple[IntArray, int]:
    """Corners and side of upright squares that fit inside the visible patches' boxes."""
    boxes = chart.boxes / cell
    sides = np.roll(boxes, 1, axis=1) - boxes
    upright = (sides**2).sum(axis=-1) / np.abs(sides).sum(axis=-1)
    side = int(min(upright.min(), _CHART_SIDES[1]))
    corners = np.rint(chart.centers[chart.visible, ::-1] / cell - side / 2).astype(int)
    return corners[((corners >= 0) & (corners + side <= (height, width))).all(axis=1)], side


def _structure(tiles: FloatArray, profile: Profile) -> FloatArray:
    """Per tile, about 1 or less if it holds only noise and fixed pattern; more if it has detail.

    A fixed pattern is as fine-grained as the noise. A scene's detail came through a lens, so more
    of it survives averaging over blocks.
    """
    scene, noise = tiles[0] + tiles[-1], tiles[0] - tiles[-1]
    fine_scene, fine_noise = (_energy(each, 2) for each in (scene, noise))
    coarse_scene, coarse_noise = (_energy(_block_means(each), 1) for each in (scene, noise))
    usual = max(np.median(coarse_noise / fine_noise), 1 / _BLOCK**2)
    coarseness = coarse_scene / fine_scene / usual
    # No sensor has a pattern of more than a few percent: that is a fine texture.
    signal = scene.mean(axis=(-2, -1)) - 2 * (profile.black_level or 0)
    excess = fine_scene / (2 * fine_noise + 2 * (0.03 * signal) ** 2)
    return np.asarray(np.maximum(coarseness.mean(axis=0), excess.mean(axis=0)))


def _block_means(tiles: FloatArray) -> FloatArray:
    count = tiles.shape[-1] // _BLOCK
    averaging = np.arange(tiles.shape[-1])[:, None] // _BLOCK == np.arange(count)
    weights = averaging.astype(np.float32) / _BLOCK
    return np.asarray(weights.T @ tiles @ weights)


def _energy(tiles: FloatArray, distance: int) -> FloatArray:
    return np.maximum(difference_variance(tiles, distance), 1e-20)


def difference_variance(tiles: FloatArray, distance: int) -> FloatArray:
    """Variance of differences at `distance` within each tile (eq. 11-12), across and down."""
    variances = []
    for each in (tiles, tiles.swapaxes(-2, -1)):
        differences = each[..., distance:] - each[..., :-distance]
        count = differences.shape[-2] * differences.shape[-1]
        squares = np.einsum("...ij,...ij", differences, differences) / count
        variances.append(squares - (np.einsum("...ij->...", differences) / count) ** 2)
    return np.asarray((variances[0] + variances[1]) / 2)
