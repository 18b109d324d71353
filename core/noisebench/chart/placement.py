"""From a lattice to a chart: which places are the 24 patches, where exactly, and which are seen."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from noisebench.chart.cells import Cells, read_cells
from noisebench.chart.colors import agreement, color_errors
from noisebench.chart.lattice import Lattice
from noisebench.chart.layout import COLUMNS, GRID, ROWS, Chart
from noisebench.chart.pyramid import Level
from noisebench.image.arrays import BoolArray, FloatArray, IntArray

_MIN_OUTLINED = 10
_MIN_EVIDENCE = 16.0
_MIN_LEAD = 6.0  # In evidence, over the next best arrangement.
_FINE_PITCH = 16  # px: finer levels add noise and no accuracy.
_MAX_MISFIT = 0.08  # Of the pitch.


def arrange(level: Level, lattice: Lattice) -> Chart | None:
    """The one way to lay the chart on `lattice` that its colors support, if there is one."""
    low, high = lattice.nodes.min(axis=0), lattice.nodes.max(axis=0)
    margin = np.maximum(COLUMNS - 1 - (high - low), 1)
    columns, rows = map(np.arange, low - margin, high + margin + 1)
    nodes = np.stack(np.meshgrid(columns, rows), axis=2)
    grid = lattice.locate(nodes.reshape(-1, 2))
    if not np.isfinite(grid).all():
        return None
    cells = read_cells(level.pixels, grid.reshape(nodes.shape))
    ways = _arrangements(len(rows), len(columns))
    ways = ways[cells.outlined[ways].sum(axis=1) >= _MIN_NODES]
    if not len(ways):
        return None
    evidence = agreement(cells.colors[ways], cells.outlined[ways]).evidence
    second, best = np.argsort(evidence)[-2:]
    if evidence[best] < max(_MIN_EVIDENCE / 2, evidence[second] + _MIN_LEAD):
        return None
    return Chart(level.to_image(grid[ways[best]]))


_MIN_NODES = 7


def settle(pyramid: list[Level], guess: Chart) -> Chart | None:
    """`guess` moved onto the patches' outlines, or `None` unless the chart is really there."""
    pitch = guess.pitch
    fine = [level for level in pyramid if pitch / level.scale >= _FINE_PITCH]
    level = fine[-1] if fine else pyramid[0]
    centers = level.from_image(guess.centers)
    for _ in range(2):
        cells = read_cells(level.pixels, centers.reshape(ROWS, COLUMNS, 2))
        if cells.outlined.sum() < _MIN_NODES:
            return None
        centers = Lattice(GRID[cells.outlined], cells.centers[cells.outlined]).locate(GRID)
        if not np.isfinite(centers).all():
            return None
    misfit = np.linalg.norm(cells.centers - centers, axis=1) * level.scale / pitch
    trusted = cells.outlined & (misfit < _MAX_MISFIT)
    if not _is_chart(cells, trusted):
        return None
    return Chart(level.to_image(centers), _visible(cells, trusted))


def _arrangements(rows: int, columns: int) -> IntArray:
    """`(N, 24)` indices: the chart at every offset in a grid, turned and mirrored in every way."""
    places = np.arange(rows * columns).reshape(rows, columns)
    views = [np.rot90(side, turns) for side in (places, places.T) for turns in range(4)]
    windows = [sliding_window_view(view, (ROWS, COLUMNS)) for view in views]
    return np.concatenate([window.reshape(-1, ROWS * COLUMNS) for window in windows])


def _is_chart(cells: Cells, trusted: BoolArray) -> bool:
    lightness, hue, evidence = np.ravel(agreement(cells.colors[None], trusted[None]))
    alike = lightness > 0.88 or (lightness > 0.6 and hue > 0.75)
    return bool(trusted.sum() >= _MIN_OUTLINED and alike and evidence > _MIN_EVIDENCE)


def _visible(cells: Cells, trusted: BoolArray) -> BoolArray:
    contrast = cells.colors[trusted].std(axis=0).mean()
    even = cells.unevenness < 3 * np.median(cells.unevenness[trusted]) + 0.1 * contrast
    errors = color_errors(cells.colors, trusted)
    expected = errors < 3 * np.median(errors[trusted]) + 0.2 * contrast
    return np.asarray(cells.inside & even & (trusted | expected))
