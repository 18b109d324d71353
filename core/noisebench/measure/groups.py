"""Pixels pooled by level or color for the fit, and by patch for the table."""

from collections.abc import Sequence

import numpy as np

from noisebench.chart.layout import PATCHES, Chart
from noisebench.image.arrays import BoolArray, FloatArray, IntArray
from noisebench.measure.accumulate.tiles import NO_PATCH
from noisebench.measure.bins import LEVEL_BINS, homes, level_bins
from noisebench.measure.guards.clipping import MOST_LOST, variance_lost
from noisebench.measure.guards.pixels import Pixels
from noisebench.measure.smooth import Colors
from noisebench.model.noise import Point
from noisebench.model.patches import Patch, PatchChannel

_LEAST_PIXELS = 8
_LEAST_WEIGHT = 16.0  # A variance known to 25%, unless a codec has left nothing better.
_COLORS = 140


class Pool:
    """The pixels of every view, side by side. Arrays are (channel, pixel)."""

    def __init__(self, views: Sequence[Pixels], step: float) -> None:
        def joined(arrays: Sequence[np.ndarray]) -> np.ndarray:
            return np.concatenate(arrays, axis=-1)

        self._step = step
        longest = max(views, key=lambda view: view.sums.frames)
        self._differences, self._frames = longest.differences, longest.sums.frames
        self._level = joined([view.level for view in views])
        self._key = joined([view.key for view in views])
        self._variance = joined([view.variance for view in views])
        self._clipped = joined([view.clipped for view in views])
        self._sound = joined([view.sound for view in views])
        self._usable = joined([view.usable for view in views])
        self._patches = joined([view.patches for view in views])
        self._weight = joined([view.weight for view in views])
        self._drift = joined([v.sums.steps.reshape(v.level.shape) / v.sums.frames for v in views])

    def points(self, channel: int) -> list[Point]:
        """The variance at each level that `channel` measured."""
        use = self._usable[channel]
        if not use.any():
            return []
        key = self._key[channel]
        bins = level_bins(
            key, key[use].min(), key[use].max(), min(LEVEL_BINS, 1 + int(use.sum()) // 16)
        )
        bins = homes(bins, use, self._level[channel], self._variance[channel] / self._frames)[bins]
        weight, level, variance = self._pooled(channel, bins, use, self._level[channel])
        return [
            Point(level=x, variance=v, error=v / np.sqrt(w))
            for w, x, v in zip(weight, level, variance, strict=True)
        ]

    def colors(self, channel: int) -> Colors:
        """The variance of `channel` at the commonest colors of an RGB scene."""
        low, high = self._key.min(), self._key.max()
        cells = np.zeros(self._key.shape[1], np.intp)
        for index, key in enumerate(self._key):
            count = 28 if index == channel else 8
            position = (key - low) * (count / (high - low + 1e-30))
            cells = cells * count + np.minimum(position.astype(np.intp), count - 1)
        weight, *levels, variance = self._pooled(
            channel, cells, self._usable[channel], *self._level
        )
        best = np.argsort(-weight)[:_COLORS]
        return Colors(np.stack(levels, axis=1)[best], variance[best], weight[best] ** -0.5, channel)

    def patches(self, chart: Chart) -> list[Patch]:
        """The table of Hwang et al. (2007), eq. 5-10."""
        sizes = np.bincount(self._patches, minlength=NO_PATCH)
        channels = [self._patch_column(channel, chart) for channel in range(len(self._level))]
        return [
            Patch(
                number=index + 1,
                name=name,
                center=tuple(chart.centers[index]),
                pixels=sizes[index],
                channels=tuple(column[index] for column in channels),
            )
            for index, name in enumerate(PATCHES)
        ]

    def _patch_column(self, channel: int, chart: Chart) -> list[PatchChannel]:
        inside = np.flatnonzero(self._patches != NO_PATCH)
        labels = self._patches[inside].astype(np.intp)
        weight = self._weight[channel, inside] * self._sound[channel, inside]
        total = np.maximum(np.bincount(labels, weight, NO_PATCH), 1e-9)
        mean, variance, drift, clipped, usable = (
            np.bincount(labels, weight * values[channel, inside], NO_PATCH) / total
            for values in (self._level, self._variance, self._drift, self._clipped, self._usable)
        )
        drift = np.clip(drift, -2 * variance, 2 * variance)
        reasons = {
            "covered": ~chart.visible | (np.bincount(labels, minlength=NO_PATCH) == 0),
            "clipped": variance_lost(clipped, variance, self._step) > MOST_LOST,
            "disturbed": (usable == 0) & (clipped == 0),
        }
        return [
            PatchChannel(
                mean=mean[index],
                # Eq. 7-8, in which the difference has mean `drift` and twice a pixel's variance.
                mu1=variance[index] + drift[index] / 2,
                mu2=variance[index] - drift[index] / 2,
                error=variance[index] / np.sqrt(total[index]),
                excluded=next((word for word, holds in reasons.items() if holds[index]), None),
                differences=self._differences.histogram(channel, index),
            )
            for index in range(NO_PATCH)
        ]

    def _pooled(
        self, channel: int, groups: IntArray, use: BoolArray, *levels: FloatArray
    ) -> list[FloatArray]:
        """Total weight, mean of each of `levels`, and variance, of the groups that tell enough."""
        weight = self._weight[channel] * use
        total = np.bincount(groups, weight)
        *means, variance, clipped = (
            np.bincount(groups, weight * values) / np.maximum(total, 1e-30)
            for values in (*levels, self._variance[channel], self._clipped[channel])
        )
        enough = (total >= min(_LEAST_WEIGHT, total.max() / 4)) & (
            np.bincount(groups, use) >= _LEAST_PIXELS
        )
        lost = variance_lost(clipped, variance, self._step)
        keep = enough & (variance > 0) & (lost <= MOST_LOST)
        restored = variance[keep] / (1 - lost[keep])
        return [total[keep].astype(float), *(mean[keep] for mean in means), restored]
