"""What a run of frames says of the scene: its noisy histogram, and the noise at its colors."""

from functools import lru_cache

import numpy as np

from noisebench.image.arrays import FloatArray, Image
from noisebench.image.channels import Bayer
from noisebench.model.profile import Profile
from noisebench.tone.likelihood import Likelihood
from noisebench.tone.scale import Scale

_MEMORY = 32
"""Frames over which a still scene's histogram is averaged."""


class Scene:
    def __init__(self, profile: Profile, scale: Scale) -> None:
        self.scale = scale
        self.likelihoods = _along_gray(profile, scale)
        self.counts: FloatArray = np.empty(0)
        """Per channel and level of the scale, averaged over the frames."""
        self._frames: FloatArray = np.ones((len(profile.noise), len(scale.levels)))

    def add(self, image: Image, bayer: Bayer | None) -> None:
        """Average where the histogram changed by chance alone, and start over where it did not."""
        counts = self.scale.count(image, bayer)
        if not self.counts.size:
            self.counts = counts
            return
        for channel, likelihood in enumerate(self.likelihoods):
            old, new = (likelihood.by_cell(each[channel]) for each in (self.counts, counts))
            chi_square = likelihood.pooled((new - old) ** 2 / (new + old + 1e-9))
            cells = likelihood.pooled(np.minimum(new + old, 1))
            surprise = (chi_square - cells) / np.sqrt(2 * cells + 1)
            kept = likelihood.at_levels(np.clip(2 - surprise / 2, 0, 1))
            self._frames[channel] = np.minimum(self._frames[channel] * kept + 1, _MEMORY)
        self.counts += (counts - self.counts) / self._frames


@lru_cache(maxsize=4)
def _along_gray(profile: Profile, scale: Scale) -> tuple[Likelihood, ...]:
    variances = profile.variance(profile.gray(scale.levels))
    return tuple(Likelihood(scale, variance) for variance in variances.T)
