"""A smooth curve of variance against level, for cameras on which the line does not hold.

The logarithm of the variance is modeled as that of a linear sensor behind a power law, plus a
Gaussian process for whatever else the camera does. Its stiffness, and how far the points scatter
beyond their error bars, are those under which the points are likeliest.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from noisebench.image.arrays import FloatArray
from noisebench.measure.power_law import PowerLaw
from noisebench.model.curve import TINT_SIDE, Curve

_KNOTS = np.linspace(0, 1, 65) ** 2
_AMPLITUDES, _LENGTHS, _SCATTERS = (0.003, 0.03, 0.15, 0.8), (0.15, 0.4, 1.0), (0, 0.01, 0.03, 0.1)
_TINT_LENGTH = 0.8
_REACH = 0.04  # Of the range: the process is followed this far past the measured levels.
_SPREAD = 0.015  # Of the range: between the levels of one point's pixels, in a textured scene.
_CHOICE_ERROR = 0.003  # The law and the stiffness were chosen by the same points.
_FURTHEST = np.log(3)  # Past the measured levels, the variance changes by at most this factor.


@dataclass(frozen=True)
class Colors:
    """Variances of one channel of an RGB camera, by color."""

    levels: FloatArray
    """(color, 3), DN."""
    variances: FloatArray
    errors: FloatArray
    """Relative."""
    channel: int


def fit_curve(
    level: FloatArray, variance: FloatArray, error: FloatArray, *, white: float, step: float
) -> Curve:
    """The curve through points with the relative standard errors `error`."""
    x = level / white
    law = PowerLaw.fit(x, variance, error, white=white, step=step)
    logarithms = np.log(variance) + error**2 / 2
    # A point may average over nearby levels, which reads high in a gamma's sharply bent toe.
    darker, brighter = law(x - _SPREAD), law(x + _SPREAD)
    bend = np.abs(darker + brighter - 2 * law(x)) * (darker > brighter)
    if (bend > error).any():
        error = np.hypot(error, bend)
        law = PowerLaw.fit(x, variance, error, white=white, step=step)
    residual = logarithms - law(x)
    choices = list(product(_AMPLITUDES, _LENGTHS, _SCATTERS))
    shapes = {length: _along(x, x, length) for length in _LENGTHS}
    covariances = np.array(
        [
            _trend(x, x) + a**2 * shapes[length] + np.diag(error**2 + s**2)
            for a, length, s in choices
        ]
    )
    best = int(np.argmax(_evidence(covariances, residual)))
    amplitude, length, scatter = choices[best]

    inside = _KNOTS.clip(x.min() - _REACH, x.max() + _REACH)
    across = _trend(inside, x) + amplitude**2 * _along(inside, x, length)
    weights = np.linalg.solve(covariances[best], across.T).T
    doubt = np.diag(_trend(inside, inside)) + amplitude**2 - (weights * across).sum(axis=1)
    return _tabulated(law, inside, weights @ residual, doubt + scatter**2, white)


def fit_tinted_curve(colors: Colors, *, white: float, step: float) -> Curve | None:
    """A curve that also follows the other channels' levels, if the variance clearly does.

    A color matrix mixes the channels' photons, so this is the rule for processed color.
    """
    if len(colors.variances) < 12:
        return None
    rgb, error = colors.levels / white, colors.errors
    x = rgb[:, colors.channel]
    law = PowerLaw.fit(x, colors.variances, np.hypot(error, 0.1), white=white, step=step)
    residual = np.log(colors.variances) + error**2 / 2 - law(x)
    own, tint = _trend(x, x) + 0.5**2 * _along(x, x, 0.5), _between(rgb, rgb)
    choices = list(product((0, 0.3, 1), (0.01, 0.04, 0.1)))
    covariances = np.array([own + a**2 * tint + np.diag(error**2 + s**2) for a, s in choices])
    evidence = _evidence(covariances, residual)
    best = int(np.argmax(evidence))
    amplitude, scatter = choices[best]
    if evidence[best] < max(e for e, (a, _) in zip(evidence, choices, strict=True) if not a) + 10:
        return None

    inside = _KNOTS.clip(x.min(), x.max())
    across = _trend(inside, x) + 0.5**2 * _along(inside, x, 0.5)
    gray = across + amplitude**2 * _between(inside[:, None].repeat(3, axis=1), rgb)
    solved = np.linalg.solve(covariances[best], np.column_stack([residual, gray.T]))
    prior = np.diag(_trend(inside, inside)) + 0.5**2 + amplitude**2
    doubt = prior - (solved[:, 1:].T * gray).sum(axis=1) + scatter**2
    curve = _tabulated(law, inside, across @ solved[:, 0], doubt, white)

    grid = np.array(list(product(np.linspace(0, 1, TINT_SIDE), repeat=3)))
    seen = amplitude**2 * tint @ solved[:, 0]
    tints = amplitude**2 * _between(grid, rgb) @ solved[:, 0]
    tints = tints.clip(seen.min() - 0.3, seen.max() + 0.3)  # Colors never measured stay sane.
    return curve.replace(tints=np.exp(tints).round(4).clip(1e-4).tolist())


def _tabulated(
    law: PowerLaw, inside: FloatArray, residual: FloatArray, doubt: FloatArray, white: float
) -> Curve:
    """The curve at the knots. `inside` holds for each the nearest level that the fit reaches."""
    beyond = np.clip(law(_KNOTS) - law(inside), -_FURTHEST, _FURTHEST)
    doubt = doubt.clip(0) + _CHOICE_ERROR**2
    return Curve(
        levels=(_KNOTS * white).tolist(),
        variances=np.exp(law(inside) + residual + beyond).tolist(),
        errors=np.sqrt(doubt + (beyond / 2) ** 2 + (_KNOTS - inside) ** 2).tolist(),
    )


def _trend(a: FloatArray, b: FloatArray) -> FloatArray:
    """Covariance that lets the power law's own parameters be wrong."""
    first, second = (np.log(np.maximum(x, 0) + 0.03) + 1 for x in (a, b))
    return np.asarray(1 + 0.1 * np.outer(first, second) + 1e-3 * np.outer(first**2, second**2))


def _along(a: FloatArray, b: FloatArray, length: float) -> FloatArray:
    """Correlation between levels, which falls off sooner in the shadows."""
    first, second = ((np.sqrt(np.maximum(x, 0)) + x) / 2 for x in (a, b))
    return _matern(np.abs(first[:, None] - second) / length)


def _between(a: FloatArray, b: FloatArray) -> FloatArray:
    """Correlation between colors."""
    squared = np.square(a).sum(axis=1)[:, None] + np.square(b).sum(axis=1) - 2 * a @ b.T
    return _matern(np.sqrt(squared.clip(0)) / _TINT_LENGTH)


def _matern(distance: FloatArray) -> FloatArray:
    scaled = np.sqrt(5) * distance
    return np.asarray((1 + scaled + scaled**2 / 3) * np.exp(-scaled))


def _evidence(covariances: FloatArray, residual: FloatArray) -> FloatArray:
    """The log likelihood of `residual` under each of `covariances`, up to a constant."""
    # The last row of a bordered matrix's Cholesky factor is the whitened border.
    size = len(residual)
    bordered = np.full((len(covariances), size + 1, size + 1), 1e30)
    bordered[:, :size, :size] = covariances
    bordered[:, size, :size] = bordered[:, :size, size] = residual
    factors = np.linalg.cholesky(bordered)
    spread = np.log(np.diagonal(factors, axis1=1, axis2=2)[:, :size]).sum(axis=1)
    return np.asarray(-spread - np.square(factors[:, size, :size]).sum(axis=1) / 2)
