"""From one channel's denoised levels to the output: the paper's compensation, once more.

A tenth of a level above black is a visible gray after a steep curve, so the little noise that
denoising leaves still makes a bias there.
"""

from collections.abc import Iterable
from functools import cache

import cv2
import numpy as np

from noisebench.image.arrays import FloatArray
from noisebench.tone.compensation import Posterior
from noisebench.tone.curves import ToneCurve
from noisebench.tone.denoise.stabilizer import Stabilizer
from noisebench.tone.likelihood import Likelihood
from noisebench.tone.prior import estimate_prior
from noisebench.tone.scale import Scale

# All in σ of the noise before denoising.
_BELOW, _ABOVE = 1, 12
"""How far the shadows' tables reach from black."""
_FADE = (7, 9)
"""Where the plain curve takes over, clear of the tables' end."""
_RESIDUALS = 0.04 * 2.0 ** np.arange(5)
"""Sizes of the noise that is left, with a table each."""

_CODES_PER_SIGMA = 50
_SHADOWS = Scale(_BELOW * _CODES_PER_SIGMA, (_BELOW + _ABOVE) * _CODES_PER_SIGMA, step=1)


class Finish:
    def __init__(
        self,
        stabilizer: Stabilizer,
        curve: ToneCurve,
        compensation: str,
        samples: Iterable[FloatArray],
    ) -> None:
        """`samples` are denoised parts of the image, from which the prior is estimated."""
        self._scale = Scale(0, stabilizer.top, step=0)
        self._plain = stabilizer.toned(curve, self._scale.levels)

        counts = np.zeros(len(_SHADOWS.levels))
        for mean in samples:
            codes = np.rint(_codes(mean[mean < _ABOVE])).astype(np.intp)
            counts += np.bincount(codes, minlength=len(counts))
        plain = stabilizer.toned(curve, _SHADOWS.levels / _CODES_PER_SIGMA - _BELOW)
        posteriors = (
            Posterior(likelihood, estimate_prior(likelihood, likelihood.by_cell(counts)), plain)
            for likelihood in _likelihoods()
        )
        self._shadows = np.array([each.table(compensation) for each in posteriors], np.float32)

    def __call__(self, mean: FloatArray, residual: FloatArray) -> FloatArray:
        """The output, from 0 to 1, of pixels denoised to `mean` with noise of `residual` left."""
        toned = self._scale.look_up(mean, None, self._plain[None], mean.dtype)
        row = np.log2(residual / np.float32(_RESIDUALS[0]))
        shadow = cv2.remap(
            self._shadows, _codes(mean), row, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        weight = np.clip((_FADE[1] - mean) / (_FADE[1] - _FADE[0]), 0, 1)
        return np.asarray(np.clip(toned + weight * (shadow - toned), 0, 1))


def _codes(mean: FloatArray) -> FloatArray:
    return (np.clip(mean, -_BELOW, _ABOVE) + _BELOW) * _CODES_PER_SIGMA


@cache
def _likelihoods() -> list[Likelihood]:
    flat = np.ones(len(_SHADOWS.levels))
    return [Likelihood(_SHADOWS, flat * (size * _CODES_PER_SIGMA) ** 2) for size in _RESIDUALS]
