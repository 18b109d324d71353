"""The noise of a linear sensor behind a gamma: the shape that a curve starts from."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from noisebench.image.arrays import FloatArray

# Gamma and offset: of a plain gamma, sRGB, BT.709 and the square root.
_USUAL_SHAPES = np.array([(2.2, 0), (2.4, 0.055), (1 / 0.45, 0.099), (2, 0)])
# The offsets are those of video range, of a pure power and of sRGB.
_SHAPES = np.array(list(product(np.arange(1, 3.01, 0.05), (-0.063, 0, 0.055))))
_DEVIATIONS = np.linspace(-4.5, 4.5, 91)
_CHANCES = np.exp(-(_DEVIATIONS**2) / 2) / np.exp(-(_DEVIATIONS**2) / 2).sum()
_LEAST_BEND = 1.5  # Under this gamma the first order is exact enough.


@dataclass(frozen=True)
class PowerLaw:
    """Photon and read noise behind the curve x = light^(1/gamma) - offset, then rounding.

    x is the level as a share of `white`. The variances are in DN², at x + offset = 1.
    """

    gamma: float
    offset: float
    photons: float
    read: float
    rounding: float
    white: float

    @classmethod
    def fit(
        cls, x: FloatArray, variance: FloatArray, error: FloatArray, *, white: float, step: float
    ) -> "PowerLaw":
        """The law closest to points with the relative standard errors `error`."""
        rounding = min(step**2 / 12, variance.min() / 2)
        weight = 1 / (variance * np.hypot(error, 0.001))
        target = (variance - rounding) * weight

        def terms_of(shapes: FloatArray) -> FloatArray:
            return np.asarray(_terms(x, shapes[..., :1], shapes[..., 1:]) * weight[:, None])

        def closest(shape: FloatArray) -> tuple[float, PowerLaw]:
            terms = first_order = terms_of(shape)
            for _ in range(3):  # The higher orders depend on the answer, though weakly.
                photons, read = _amounts(terms[None], target)[1][0]
                law = cls(shape[0], shape[1], photons, read, rounding, white)
                terms = first_order * (law._unrounded(x) / law._first_order(x))[:, None]
            return float(np.square(terms @ (photons, read) - target).sum()), law

        misfit, usual = min(map(closest, _USUAL_SHAPES), key=lambda fitted: fitted[0])
        least, other = closest(_SHAPES[int(np.argmin(_amounts(terms_of(_SHAPES), target)[0]))])
        # Another shape must fit clearly better.
        return other if least < misfit - 8 * max(1, least / len(x)) else usual

    def __call__(self, x: FloatArray) -> FloatArray:
        """The logarithm of the variance."""
        return np.asarray(np.log(self._unrounded(x) + self.rounding))

    def _first_order(self, x: FloatArray) -> FloatArray:
        return np.asarray(_terms(x, self.gamma, self.offset) @ (self.photons, self.read))

    def _unrounded(self, x: FloatArray) -> FloatArray:
        if self.gamma < _LEAST_BEND:
            return self._first_order(x)
        means, factors = self._higher_orders
        return self._first_order(np.maximum(x, means[0])) * np.interp(x, means, factors)

    @cached_property
    def _higher_orders(self) -> tuple[FloatArray, FloatArray]:
        """Mean x, and the true variance there over the first order's.

        In the shadows the noise is as large as the light, so the curve bends within its reach.
        """
        light = np.linspace(0, 1.1, 56)[:, None] ** (1.5 * self.gamma)
        gain, dark = np.array([self.photons, self.read]) * (self.gamma / self.white) ** 2
        sigma = np.sqrt(gain * light + dark) + 1e-12
        skew = np.minimum(gain**2 * light / sigma**3, 1)  # Poisson's, by Cornish and Fisher.
        x = self._coded(light + sigma * (_DEVIATIONS + skew / 6 * (_DEVIATIONS**2 - 1)))
        means = x @ _CHANCES
        variances = np.square(x - means[:, None]) @ _CHANCES * self.white**2
        # Black is a single value, unless there is read noise: that is no measure of the shadows.
        lit = variances > 1e-2 * self._first_order(means)
        lit[-1] = True
        return means[lit], (variances / self._first_order(means))[lit]

    def _coded(self, light: FloatArray) -> FloatArray:
        """With an offset, the curve starts as its own tangent through black, as sRGB does."""
        knee = max(self.offset * self.gamma / (self.gamma - 1), 1e-9)
        bent = np.maximum(light, knee**self.gamma) ** (1 / self.gamma)
        toe = (light.clip(0, knee**self.gamma) / knee**self.gamma - 1) * knee / self.gamma
        return np.asarray(bent + toe - self.offset)


def _amounts(terms: FloatArray, target: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Per shape, the least misfit of `terms`, (shape, point, 2), and its two amounts, from 0 up."""
    projected = target @ terms
    both = (np.linalg.pinv(terms.swapaxes(1, 2) @ terms) @ projected[..., None]).swapaxes(1, 2)
    alone = (projected / np.square(terms).sum(axis=1))[:, None] * np.eye(2)
    options = np.concatenate([alone, both.clip(0)], axis=1)
    misfits = np.square(options @ terms.swapaxes(1, 2) - target).sum(axis=2)
    return misfits.min(axis=1), options[np.arange(len(terms)), misfits.argmin(axis=1)]


def _terms(x: FloatArray, gamma: FloatArray | float, offset: FloatArray | float) -> FloatArray:
    """What photon and read noise of 1 come to at `x`, to first order."""
    coded = np.maximum(x + offset, 0.01)
    return np.stack([coded ** (2 - gamma), coded ** (2 - 2 * gamma)], axis=-1)
