"""From a lattice to a chart: which places are the 24 patches, where exactly, and which are seen."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from noisebench.chart.cells import Cells, read_cells
from noisebench.chart.colors import agreement, color_errors, is_colorful
from noisebench.chart.lattice import Lattice
from noisebench.chart.layout import COLUMNS, GRID, REFLECTANCES, ROWS, Chart
from noisebench.chart.pyramid import Level
from noisebench.chart.surface import locate
from noisebench.image.arrays import BoolArray, IntArray

_MIN_TO_FIT = 7  # Outlined patches.
_MIN_OUTLINED = 10  # To report a chart.
_MAX_AROUND = COLUMNS + 1  # The Passport's other page may line up with one side.
_MAX_LEFT_OUT = 3  # Fewer than one column.
_MAX_ROUNDS = 5
_MIN_EVIDENCE = 14.0  # About one chance in a million.
_MIN_LEAD = 5.0  # In evidence, over the next best arrangement.
_FINE_PITCH = 16  # px: finer levels add noise and no accuracy.
_DARK_PATCHES = REFLECTANCES.mean(axis=1) < 0.13
_SETTLED = 0.02  # Of the pitch.
_MAX_MISFIT = 0.08  # Of the pitch.


def arrange(level: Level, lattice: Lattice) -> Chart | None:
    """The one way to lay the chart on `lattice` that its colors support, if there is one."""
    low, high = lattice.nodes.min(axis=0), lattice.nodes.max(axis=0)
    margin = np.maximum(COLUMNS - 1 - (high - low), 1)
    columns, rows = map(np.arange, low - margin, high + margin + 1)
    nodes = np.stack(np.meshgrid(columns, rows), axis=2, dtype=float)
    grid = locate(nodes.reshape(-1, 2), lattice.nodes, lattice.points)
    cells = read_cells(level.pixels, grid.reshape(nodes.shape))
    if cells.outlined.sum() < _MIN_TO_FIT or _are_all_alike(cells):
        return None
    ways = _arrangements(len(rows), len(columns))
    # A way that leaves out patches which another takes in would be a row or a column off.
    held = cells.outlined[ways].sum(axis=1)
    ways = ways[held >= max(held.max() - _MAX_LEFT_OUT, _MIN_TO_FIT)]
    if not len(ways):
        return None
    evidence = agreement(cells.colors[ways], cells.outlined[ways]).evidence
    second, best = np.argsort(evidence)[-2:]
    if evidence[best] < max(_MIN_EVIDENCE / 2, evidence[second] + _MIN_LEAD):
        return None
    if _goes_on(ways[best], cells.outlined.reshape(len(rows), len(columns))):
        return None
    return Chart(level.to_image(grid[ways[best]]))


def settle(pyramid: list[Level], guess: Chart) -> Chart | None:
    """`guess` moved onto the patches' outlines, or `None` unless the chart is really there."""
    pitch = guess.pitch
    fine = [level for level in pyramid if pitch / level.scale >= _FINE_PITCH]
    level = fine[-1] if fine else pyramid[0]
    centers = level.from_image(guess.centers)
    for _ in range(_MAX_ROUNDS):
        cells = read_cells(level.pixels, centers.reshape(ROWS, COLUMNS, 2))
        seen = cells.outlined
        if seen.sum() < _MIN_TO_FIT:
            return None
        fitted = locate(GRID, GRID[seen], cells.centers[seen], cells.weights[seen])
        centers, moved = fitted, np.abs(fitted - centers).max() * level.scale / pitch
        if moved < _SETTLED:
            break
    misfit = np.linalg.norm(cells.centers - centers, axis=1) * level.scale / pitch
    trusted = seen & (misfit < _MAX_MISFIT)
    if not _is_chart(cells, trusted):
        return None
    return Chart(level.to_image(centers), _visible(cells, trusted, guess.visible))


def _goes_on(way: IntArray, outlined: BoolArray) -> bool:
    """Whether patches surround these 24, as they do in the middle of a larger chart."""
    window = np.zeros(outlined.shape, np.uint8)
    window.flat[way] = 1
    around = cv2.dilate(window, np.ones((3, 3), np.uint8)) > window
    return bool(outlined[around].sum() > _MAX_AROUND)


def _are_all_alike(cells: Cells) -> bool:
    """Keys and tiles differ far less from each other than from the gaps between them."""
    variety = cells.colors[cells.outlined].std(axis=0).mean()
    return bool(variety < 0.15 * np.median(cells.contrast[cells.outlined]))


@lru_cache(maxsize=64)
def _arrangements(rows: int, columns: int) -> IntArray:
    """`(N, 24)` indices: the chart at every offset in a grid, turned and mirrored in every way."""
    places = np.arange(rows * columns).reshape(rows, columns)
    views = [np.rot90(side, turns) for side in (places, places.T) for turns in range(4)]
    windows = [sliding_window_view(view, (ROWS, COLUMNS)) for view in views]
    return np.concatenate([window.reshape(-1, ROWS * COLUMNS) for window in windows])


def _is_chart(cells: Cells, trusted: BoolArray) -> bool:
    if trusted.sum() < _MIN_OUTLINED:
        return False
    # Patches too dark to show an outline count too, unless a dark cover is what hides them.
    used = np.stack([trusted, trusted | _dark(cells, trusted)])
    lightness, hue, evidence = agreement(np.stack([cells.colors] * 2), used)
    by_lightness = (lightness > 0.86) & ((hue > 0.5) | (not is_colorful(cells.colors[trusted])))
    by_hue = (lightness > 0.5) & (hue > 0.75)
    return bool(((by_lightness | by_hue) & (evidence > _MIN_EVIDENCE)).any())


def _dark(cells: Cells, trusted: BoolArray) -> BoolArray:
    grays = cells.colors.mean(axis=1)
    return np.asarray(cells.inside & (grays < np.percentile(grays[trusted], 20)))


def _visible(cells: Cells, trusted: BoolArray, before: BoolArray) -> BoolArray:
    """Patches of one color throughout, which are outlined or else have the color expected."""
    variety = cells.colors[trusted].std(axis=0).mean()
    # A hidden patch must clear a stricter limit to come back, or it would blink in a live view.
    strictness = np.where(before, 1, 1.4)
    even = strictness * cells.unevenness < 3 * np.median(cells.unevenness[trusted]) + 0.1 * variety
    errors = color_errors(cells.colors, trusted)
    expected = strictness * errors < 3 * np.median(errors[trusted]) + 0.2 * variety
    expected |= _DARK_PATCHES & _dark(cells, trusted)
    return np.asarray(cells.inside & even & (trusted | expected))
