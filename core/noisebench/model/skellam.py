"""The Skellam distribution: the difference of two Poisson counts (Hwang, Kim and Kweon, 2007)."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from noisebench.errors import NoisebenchError
from noisebench.image.arrays import FloatArray, IntArray

# Allowances below this many DN come from the distribution itself. Above it, an expansion about
# the normal distribution is within 0.001 DN, and its cost does not grow with μ.
_EXACT_BELOW = 96
_TINY = 1e-300


def parameters(mean: ArrayLike, variance: ArrayLike) -> tuple[FloatArray, FloatArray]:
    """μ1 and μ2 from the mean and the variance of differences (eq. 7-8)."""
    mean, variance = np.asarray(mean, float), np.asarray(variance, float)
    return (variance + mean) / 2, (variance - mean) / 2


def pmf(k: ArrayLike, mu1: ArrayLike, mu2: ArrayLike) -> FloatArray:
    """Probability of a difference of `k` DN (eq. 4), which as printed overflows from μ ≈ 400.

    >>> round(float(pmf(0, 1000, 1000)), 5)
    0.00892
    """
    k = np.asarray(k, float)
    mu1, mu2 = (np.maximum(np.asarray(mu, float), 1e-12) for mu in (mu1, mu2))
    bessel = special.ive(np.abs(k), 2 * np.sqrt(mu1 * mu2))
    exponent = k / 2 * np.log(mu1 / mu2) - (np.sqrt(mu1) - np.sqrt(mu2)) ** 2
    # Even the scaled Bessel function leaves the range of floats when μ1 and μ2 are far apart or
    # huge. The saddle-point approximation is accurate in just those cases.
    spread = np.sqrt(k**2 + 4 * mu1 * mu2)
    growth = np.where(k >= 0, (spread + k) / (2 * mu1), 2 * mu2 / (spread + np.abs(k)))
    saddle = spread - mu1 - mu2 - k * np.log(growth) - np.log(2 * np.pi * spread) / 2
    exact = exponent + np.log(np.fmax(bessel, _TINY))
    return np.asarray(np.exp(np.where(bessel > _TINY, exact, saddle)))


def allowance(mu: ArrayLike, *, false_rate: float) -> IntArray:
    """Smallest difference in DN that noise exceeds with probability at most `false_rate`.

    Eq. 13-15 for μ1 = μ2 = `mu`, rounded up so that the promised rate holds.

    >>> int(allowance(10, false_rate=0.01))
    12
    """
    return _critical_value(mu, false_rate, lopsided=False)


def published_allowance(mu: ArrayLike, *, false_rate: float) -> IntArray:
    """The largest I with F(I) − F(−I) ≤ 1 − `false_rate`: eq. 13-15 as printed."""
    return np.maximum(_critical_value(mu, false_rate, lopsided=True) - 1, 0)


def _critical_value(mu: ArrayLike, false_rate: float, *, lopsided: bool) -> IntArray:
    """Smallest I that leaves at most `false_rate` outside [−I, I], or if `lopsided` (−I, I]."""
    if not 0 < false_rate < 1:
        raise NoisebenchError(f"A false rate of {false_rate} is impossible. Give one in (0, 1).")
    mu = np.maximum(np.asarray(mu, float), 0)
    exact = np.searchsorted(_largest_mus(false_rate, lopsided), mu)
    # Cornish-Fisher with an excess kurtosis of 1/(2μ), and corrections for whole numbers.
    z = -special.ndtri(false_rate / 2)
    sigma = np.sqrt(np.maximum(2 * mu + (1 / 6 if lopsided else -1 / 12), 1))
    expanded = np.ceil(z * sigma + (z**3 - 3 * z) / (24 * sigma) - (0 if lopsided else 0.5))
    return np.asarray(np.where(exact < _EXACT_BELOW, exact, np.maximum(expanded, exact)), np.int64)


@lru_cache(maxsize=64)
def _largest_mus(false_rate: float, lopsided: bool) -> FloatArray:
    """For each critical value from 0 up, the largest μ for which it is enough, by bisection."""
    values = np.arange(_EXACT_BELOW)
    low = np.full(_EXACT_BELOW, -40.0)
    high = 2 * np.log((values + 2) / special.ndtri(1 - max(false_rate, 1e-3) / 2))
    for _ in range(32):
        middle = (low + high) / 2
        mu = np.exp(middle)
        outside = _at_least(values + 1, mu) + _at_least(values + 1 - lopsided, mu)
        enough = outside <= false_rate
        low, high = np.where(enough, middle, low), np.where(enough, high, middle)
    return np.where(low > -40, np.exp(low), -1.0)


def _at_least(k: IntArray, mu: FloatArray) -> FloatArray:
    """P(difference ≥ k) for k ≥ 0. The sum in eq. 13 is a noncentral χ² distribution function."""
    tail = special.chndtr(2 * mu, 2 * np.maximum(k, 1), 2 * mu)
    return np.asarray(np.where(k > 0, tail, 1 - tail))
