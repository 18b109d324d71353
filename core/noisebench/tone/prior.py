"""The histogram of the clean image: estimated from the noisy one, or read from a user's."""

from typing import Any, NamedTuple

import numpy as np

from noisebench.errors import NoisebenchError
from noisebench.image.arrays import FloatArray, IntArray
from noisebench.kernels import kernel
from noisebench.tone.likelihood import Likelihood
from noisebench.tone.scale import Scale

_ITERATIONS = 150
"""With momentum, these do the work of thousands of plain EM steps."""
_PROCESSED_ITERATIONS = 20
"""Behind a camera's own processing the likelihood is rough, and a closer fit only fits that."""
_FLOOR = 1e-12
"""Share of every node, so that a level which the prior rules out still has a posterior."""
_CHANCE = 12.0
"""Squared shifts, in σ², that sampling error alone gives the pixels of one pool, with margin."""
_NEGLIGIBLE = 0.001
"""Mean squared shift, in σ², that is worth under 0.01 dB."""


class Prior(NamedTuple):
    shares: FloatArray
    """P(x0) at each node."""
    trust: FloatArray
    """Per cell, from 0 to 1: how much of the correction the evidence supports."""
    counts: FloatArray
    """The noisy image's pixels per cell."""


def estimate_prior(likelihood: Likelihood, counts: FloatArray) -> Prior:
    """Deconvolve the noisy histogram, `counts` per cell, by expectation maximization."""
    noisy = counts if likelihood.processed else _without_pinned(likelihood, counts)
    start = likelihood.lit * likelihood.pooled(noisy) / likelihood.pooled(np.ones(len(noisy)))
    # Noise hides whether pixels lie at black or just above it, yet steep curves tell them far
    # apart. Taking dim for black is the usual mistake, so black has to earn its share.
    start[likelihood.lit.argmax()] /= 4
    total = max(noisy.sum(), 1)
    fitted = _deconvolve(
        likelihood.band,
        likelihood.starts,
        (noisy / total).astype(np.float32),
        (start / total).astype(np.float32),
        _PROCESSED_ITERATIONS if likelihood.processed else _ITERATIONS,
    )
    shares = fitted + _FLOOR * np.where(likelihood.lit, 1, _FLOOR)

    # Few pixels make a ragged histogram, whose bumps would pull levels toward them at random.
    # So each correction shrinks by the part of it that chance explains, as in James-Stein.
    mean = likelihood.over_nodes(shares * likelihood.nodes) / likelihood.over_nodes(shares)
    shifts = likelihood.pooled(noisy * ((mean - likelihood.centers) / likelihood.sigma) ** 2)
    chance = _CHANCE + _NEGLIGIBLE * likelihood.pooled(noisy)
    trust = 1 - (chance / np.maximum(shifts, chance)) ** 2
    return Prior(shares, trust * (noisy + _FLOOR) / (counts + _FLOOR), counts)


def _without_pinned(likelihood: Likelihood, counts: FloatArray) -> FloatArray:
    """`counts` less the pixels that sit at either end with no noise: blown out, or masked."""
    noisy, last = counts.copy(), len(counts) - 1
    for end, node in ((0, int(likelihood.lit.argmax())), (last, last)):
        near = np.abs(likelihood.nodes - likelihood.nodes[node]) <= 2 * likelihood.sigma[node]
        near[end] = False
        chances, seen = likelihood.of_node(node), counts[near].sum()
        if (beside := chances[near].sum()) < 0.05:
            continue
        # No level puts more pixels in the end cell, for each one near it, than the outermost.
        odds = chances[end] / beside
        if counts[end] > odds * seen + 3 * np.sqrt(odds * (1 + odds) * seen):
            even = likelihood.over_nodes(likelihood.lit * likelihood.widths)
            noisy[end] = min(counts[end], seen * even[end] / even[near].sum())
    return noisy


@kernel
def _deconvolve(
    band: FloatArray, starts: IntArray, observed: FloatArray, guess: FloatArray, iterations: int
) -> FloatArray:
    """EM with Nesterov's momentum, applied to ratios so that shares stay positive."""
    tiny = np.float32(1e-20)  # Keeps clear of denormal numbers, which are slow.
    shares, gain = guess.copy(), np.zeros_like(guess)
    cells, width = np.flatnonzero(observed), band.shape[1]
    ratios = np.zeros_like(observed)
    for iteration in range(iterations):
        # Two loops rather than one, so that the processor can overlap the cells.
        for cell in cells:
            start, expected = starts[cell], tiny
            for k in range(width):
                expected += band[cell, k] * guess[np.uint64(start + k)]
            ratios[cell] = observed[cell] / expected
        for cell in cells:
            start, ratio = starts[cell], ratios[cell]
            for k in range(width):
                gain[np.uint64(start + k)] += ratio * band[cell, k]
        momentum = np.float32(max(iteration - 1, 0) / (iteration + 2))
        for node in range(len(guess)):
            share = guess[node] * gain[node]
            share = share if share > tiny else np.float32(0)
            growth = min(share / (shares[node] + tiny), np.float32(2))
            guess[node] = share + share * momentum * (growth - np.float32(1))
            shares[node], gain[node] = share, 0
    return shares


def check_histograms(prior: Any, channels: int) -> FloatArray:
    """A user's histogram, one for all channels or one for each, as `(channels, bins)`."""
    advice = (
        f"Give counts of the clean image's levels in shape (bins,) or ({channels}, bins), "
        "as noisebench.tone.histogram does."
    )
    try:
        counts = np.atleast_2d(np.squeeze(np.array(prior, np.float64)))
    except (TypeError, ValueError) as error:
        raise NoisebenchError(f"The prior is not an array of numbers. {advice}") from error
    if len(counts) not in (1, channels):
        counts = counts.T
    if counts.ndim != 2 or len(counts) not in (1, channels) or counts.shape[1] < 2:
        raise NoisebenchError(f"A prior of shape {np.shape(prior)} is no histogram. {advice}")
    if not (np.isfinite(counts).all() and counts.min() >= 0 and counts.any(axis=1).all()):
        raise NoisebenchError(f"The prior is empty, or has negative or NaN counts. {advice}")
    shares = counts / counts.sum(axis=1, keepdims=True)
    return np.broadcast_to(shares, (channels, counts.shape[1]))


def given_prior(
    likelihood: Likelihood, scale: Scale, histogram: FloatArray, counts: FloatArray
) -> Prior:
    """`histogram` moved onto the nodes. `counts` is the noisy image's own, per cell.

    Its bins are one per level or equal parts of the range. Where its length allows both, as after
    `np.bincount`, the reading that explains the noisy image is the one that was meant.
    """
    bins, step = len(histogram), scale.step
    per_level = np.arange(bins + 1) - 0.5
    readings: list[FloatArray] = [np.linspace(-step / 2, scale.white + step / 2, bins + 1)]
    if scale.white > 1 and bins == round(scale.white) + 1:
        readings = [per_level]
    elif scale.white > 1 and not histogram[round(scale.white) + 1 :].any():
        readings.append(per_level)

    def on_nodes(edges: FloatArray) -> FloatArray:
        halfway = (likelihood.nodes[:-1] + likelihood.nodes[1:]) / 2
        below = np.interp(halfway, edges, np.r_[0, np.cumsum(histogram)]) * likelihood.lit[:-1]
        return np.diff(below, prepend=0, append=1).clip(_FLOOR)

    shares = max(map(on_nodes, readings), key=lambda p: counts @ np.log(likelihood.over_nodes(p)))
    return Prior(shares, np.ones(len(shares)), counts)
