"""Histograms of each patch's differences between frames, which the Skellam law describes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from noisebench.image.arrays import FloatArray, IntArray
from noisebench.measure.accumulate.sums import Sums
from noisebench.measure.accumulate.tiles import NO_PATCH
from noisebench.model.patches import Histogram

_REACH = 80  # Bins each side of 0.
_BINS = 2 * _REACH + 1
_FIRST_PAIRS, _LATER_PAIRS = 8, 1  # Per block: the shape is soon known.


@dataclass(frozen=True, eq=False)
class Differences:
    """Counts, (channel, patch, bin), in bins of `widths`, (channel, patch), DN."""

    counts: IntArray
    widths: FloatArray

    @classmethod
    def of(cls, noise: FloatArray, sums: Sums, patches: IntArray, step: float) -> Self:
        """Those of a first block, which sets the bins: whole codes, and 10 σ each way or more."""
        labels = patches.ravel()
        sizes = np.maximum(np.bincount(labels, minlength=NO_PATCH + 1), 1)
        sigmas = np.sqrt(2 * sums.squares / sums.divisor).reshape(len(sums.squares), -1)
        spread = np.array([np.bincount(labels, sigma, NO_PATCH + 1) / sizes for sigma in sigmas])
        widths = np.maximum(spread[:, :NO_PATCH] / 8, 1e-20)
        if step:
            widths = step * (widths // (2 * step) * 2 + 1)
        empty = cls(np.zeros((*widths.shape, _BINS), int), widths)
        return empty.plus(noise, sums, patches, _FIRST_PAIRS)

    def plus(
        self, noise: FloatArray, sums: Sums, patches: IntArray, pairs: int = _LATER_PAIRS
    ) -> Self:
        """These counts with those of a further block's `noise`."""
        inside = np.flatnonzero(patches != NO_PATCH)
        labels = patches.ravel()[inside].astype(np.intp)
        # Under temporal denoising only distant frames differ as much as the noise says.
        lag = len(noise) // 2 if sums.bench.frames else 1
        scale = 1 if sums.bench.frames else np.sqrt((sums.frames - 1) / sums.divisor)
        flat = noise.reshape(*noise.shape[:2], -1)
        change = (flat[lag:][:pairs] - flat[:-lag][:pairs]).take(inside, axis=2)
        change *= (scale / self.widths[:, labels]).astype(np.float32)
        bins = np.rint(change).clip(-_REACH, _REACH).astype(np.intp)
        bins += (np.arange(len(self.widths))[:, None] * NO_PATCH + labels) * _BINS + _REACH
        counts = np.bincount(bins.ravel(), minlength=self.counts.size).reshape(self.counts.shape)
        return type(self)(self.counts + counts, self.widths)

    def histogram(self, channel: int, patch: int) -> Histogram | None:
        # The outermost bins gather whatever lies beyond, such as blinking pixels.
        counts, width = self.counts[channel, patch, 1:-1], self.widths[channel, patch]
        if not len(filled := np.flatnonzero(counts)):
            return None
        first = (filled[0] + 1 - _REACH) * width
        return Histogram(
            first=first, width=width, counts=counts[filled[0] : filled[-1] + 1].tolist()
        )
