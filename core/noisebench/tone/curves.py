"""Tone curves: rising functions from [0, 1] to [0, 1]."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from noisebench.errors import NoisebenchError
from noisebench.image.arrays import FloatArray

ToneCurve = Callable[[Any], Any]
"""Takes an array or one number."""

_ROUNDING = 1e-6


class _Parametric:
    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not (isinstance(value, Real) and 0 < float(value) < np.inf):
                raise NoisebenchError(
                    f"The {type(self).__name__} curve cannot have {name} = {value!r}. "
                    "Give a number above 0."
                )


@dataclass(frozen=True)
class Gamma(_Parametric):
    """x^(1/gamma), the paper's eq. 6."""

    gamma: float = 3.0

    def __call__(self, x: ArrayLike) -> FloatArray:
        return np.asarray(x, np.float64) ** (1 / self.gamma)


@dataclass(frozen=True)
class Log(_Parametric):
    """log(1 + strength·x) / log(1 + strength)."""

    strength: float = 100.0

    def __call__(self, x: ArrayLike) -> FloatArray:
        return np.asarray(np.log1p(self.strength * np.asarray(x)) / np.log1p(self.strength))


@dataclass(frozen=True)
class Hill(_Parametric):
    """xⁿ / (xⁿ + midpointⁿ) with n the exponent, scaled so that white stays white."""

    midpoint: float = 0.18
    exponent: float = 1.0

    def __call__(self, x: ArrayLike) -> FloatArray:
        power, half = np.asarray(x, np.float64) ** self.exponent, self.midpoint**self.exponent
        return np.asarray((1 + half) * power / (power + half))


def tabulate(curve: ToneCurve, x: FloatArray) -> FloatArray:
    """`curve` at `x`, which rises within [0, 1]. Refuses a function that is no tone curve."""
    advice = "Give a function that rises from 0 to 1, such as Gamma(3)."
    try:
        with np.errstate(all="ignore"):
            y = _evaluate(curve, x)
    except Exception as error:
        raise NoisebenchError(f"The curve cannot be evaluated ({error}). {advice}") from error
    if not (inside := (y >= -_ROUNDING) & (y <= 1 + _ROUNDING)).all():
        at = inside.argmin()
        raise NoisebenchError(f"The curve leaves [0, 1]: f({x[at]:.4g}) = {y[at]:.4g}. {advice}")
    if (falling := y < np.maximum.accumulate(y) - _ROUNDING).any():
        raise NoisebenchError(f"The curve falls at x = {x[falling.argmax()]:.4g}. {advice}")
    if y[-1] <= y[0] and x[-1] - x[0] == 1:
        raise NoisebenchError(f"The curve is flat. {advice}")
    return y.clip(0, 1)


def _evaluate(curve: ToneCurve, x: FloatArray) -> FloatArray:
    try:
        return np.asarray(curve(x.copy()), np.float64).reshape(x.shape)
    except (TypeError, ValueError, AttributeError):  # It takes one number at a time.
        return np.array([float(curve(value)) for value in x.tolist()])
