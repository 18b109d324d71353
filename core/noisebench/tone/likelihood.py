"""P(observed level | clean level) of one channel, as a banded matrix on a grid of levels."""

from math import erfc

import numpy as np

from noisebench.image.arrays import FloatArray, IntArray
from noisebench.kernels import kernel
from noisebench.tone.scale import Scale

_REACH = 5.5
"""Standard deviations of noise that the band holds, each way."""
_SMEAR = 0.4
"""Standard deviations over which a processed camera spreads its clipped pixels."""
_POOL = 3.0
"""Standard deviations over which `pooled` sums, each way."""
_Z = np.linspace(-_REACH, _REACH, 2001)
_CDF = np.array([erfc(-z / 2**0.5) / 2 for z in _Z])
"""The normal distribution at `_Z`. Interpolating in it is several times faster than erfc."""


class Likelihood:
    """Gaussian noise (eq. 7) of a variance that follows the level, rounded and clipped.

    The clean level takes the values in `nodes`. Each node has a cell of observed levels around
    it; the first and the last cell hold what clips. 8-bit data has a node per code.
    """

    def __init__(self, scale: Scale, variance: FloatArray, *, processed: bool = False) -> None:
        """`variance` is DN² at each of the scale's levels, quantization included.

        A `processed` camera clips after a curve of its own, behind which nothing is known. Its
        clean level is the mean of many readings, clipped ones among them.
        """
        self.levels = levels = scale.levels
        sigma = np.sqrt(np.maximum(variance - scale.step**2 / 12, variance / 100))
        black = int(np.searchsorted(levels, scale.black, "right")) - 1
        self.entries = _choose_nodes(levels, sigma, black)
        """Which of the scale's levels are the nodes."""
        self.nodes, self.sigma = levels[self.entries], sigma[self.entries]
        self.widths = np.gradient(self.nodes)
        self.lit = self.entries >= black
        """Noise reaches below the black level, but light does not."""

        self._first_entries = np.r_[0, (self.entries[:-1] + self.entries[1:]) // 2 + 1]
        self._first_entries[[1, -1]] = 1, len(levels) - 1
        inner = self._first_entries[1:]
        borders = (levels[inner - 1] + levels[inner]) / 2
        self.centers = np.r_[levels[0], (borders[:-1] + borders[1:]) / 2, levels[-1]]
        """Of the cells, DN."""

        self.processed = processed
        self.starts, self.band = self._banded(np.r_[-np.inf, borders], np.r_[borders, np.inf])
        """`band[cell, k]` is P(cell | node `starts[cell] + k`)."""
        in_sigmas = np.cumsum(self.widths / self.sigma)
        self._pool = np.searchsorted(in_sigmas, [in_sigmas - _POOL, in_sigmas + _POOL])

    def _banded(self, lower: FloatArray, upper: FloatArray) -> tuple[IntArray, FloatArray]:
        means, parts = self.nodes, np.ones(len(lower), np.float32)
        if self.processed:
            means = _before_clipping(self.nodes, self.sigma)
            # Color conversion and compression smear the piles at both ends over several levels,
            # in a way that no profile knows. Those cells act as one, of which each takes a part.
            for end in (0, -1):
                room = np.abs(self.nodes - self.nodes[end]) / self.sigma[end]
                pile = room <= _SMEAR
                lower[pile], upper[pile] = lower[pile].min(), upper[pile].max()
                share = np.exp(-4 * room[pile] / _SMEAR)
                parts[pile] = share / share.sum()
        highest = np.maximum.accumulate(means + _REACH * self.sigma)
        lowest = np.minimum.accumulate((means - _REACH * self.sigma)[::-1])[::-1]
        starts = np.asarray(np.searchsorted(highest, lower))
        # Whole vector registers make the products several times faster.
        width = min(-((starts - np.searchsorted(lowest, upper)).min() // 32) * 32, len(lower))
        starts = np.asarray(np.minimum(starts, len(lower) - width))
        band = _gaussian_band(lower, upper, means, self.sigma, starts, width)
        return starts, band * parts[:, None]

    def by_cell(self, per_level: FloatArray) -> FloatArray:
        """Sums within each cell of values given at the scale's levels."""
        return np.add.reduceat(per_level, self._first_entries)

    def at_levels(self, per_cell: FloatArray) -> FloatArray:
        """Values of the cells, interpolated to the scale's levels."""
        return np.asarray(np.interp(self.levels, self.centers, per_cell))

    def pooled(self, per_cell: FloatArray) -> FloatArray:
        """Sums over the cells that noise mixes with each cell."""
        running = np.concatenate(([0], np.cumsum(per_cell)))
        return np.asarray(running[self._pool[1]] - running[self._pool[0]])

    def over_nodes(self, per_node: FloatArray) -> FloatArray:
        """Σ P(cell | node)·value over the nodes, for each cell: eq. 20, given the prior."""
        return _product(self.band, self.starts, np.asarray(per_node, np.float64))

    def moments(self, per_cell: FloatArray, about: FloatArray) -> tuple[FloatArray, FloatArray]:
        """For each node, the bias against `about` and the variance of the observed cell's value."""
        columns = self.columns()
        errors = per_cell[:, None] - about[columns]
        bias, square = (np.bincount(columns.flat, (self.band * errors**n).flat) for n in (1, 2))
        return np.asarray(bias, float), np.asarray(square - bias**2, float)

    def columns(self) -> IntArray:
        """The node of each element of `band`."""
        return np.asarray(self.starts[:, None] + np.arange(self.band.shape[1]))

    def of_node(self, node: int) -> FloatArray:
        """P(cell | `node`) for each cell."""
        column = node - self.starts
        cells = np.flatnonzero((column >= 0) & (column < self.band.shape[1]))
        chances = np.zeros(len(self.nodes))
        chances[cells] = self.band[cells, column[cells]]
        return chances


def _choose_nodes(levels: FloatArray, sigma: FloatArray, black: int) -> IntArray:
    """Three nodes per σ, more near black where curves are steep, and at most one per level."""
    if len(levels) <= 256:
        return np.arange(len(levels))
    spacing = np.minimum(sigma / 3, sigma / 24 + np.abs(levels - levels[black]) / 6)
    spacing = np.minimum(spacing, levels[-1] / 255)
    passed = np.cumsum(np.minimum(np.gradient(levels) / spacing, 1))
    chosen = np.diff(np.floor(passed - passed[black] + 1e-6), prepend=-np.inf) > 0
    chosen[[black, -1]] = True
    return np.flatnonzero(chosen)


def _before_clipping(nodes: FloatArray, sigma: FloatArray) -> FloatArray:
    """Where noise must be centered to have each node for its mean once it is clipped."""
    usual = (_Z > -3.5) & (_Z < 4)
    centers = _Z[usual]
    clipped = centers * _CDF[usual] + np.exp(-(centers**2) / 2) / (2 * np.pi) ** 0.5
    above, below = (
        np.interp(room / sigma, clipped, clipped - centers)
        for room in (nodes - nodes[0], nodes[-1] - nodes)
    )
    return np.asarray(nodes + sigma * (below - above))


@kernel
def _gaussian_band(
    lower: FloatArray,
    upper: FloatArray,
    means: FloatArray,
    sigma: FloatArray,
    starts: IntArray,
    width: int,
) -> FloatArray:
    band = np.zeros((len(starts), width), np.float32)
    for cell in range(len(starts)):
        for k in range(width):
            node = starts[cell] + k
            low = _normal_cdf((lower[cell] - means[node]) / sigma[node])
            band[cell, k] = _normal_cdf((upper[cell] - means[node]) / sigma[node]) - low
    return band


@kernel
def _normal_cdf(z: float) -> float:
    position = (min(max(z, -_REACH), _REACH) / _REACH + 1) * (len(_Z) // 2)
    below = min(int(position), len(_Z) - 2)
    return float(_CDF[below] + (position - below) * (_CDF[below + 1] - _CDF[below]))


@kernel
def _product(band: FloatArray, starts: IntArray, vector: FloatArray) -> FloatArray:
    sums = np.empty(len(band))
    for cell in range(len(band)):
        row, part, total = band[cell], vector[starts[cell] :], 0.0
        for k in range(len(row)):
            total += row[k] * part[k]
        sums[cell] = total
    return sums
