"""One channel's levels in units of its noise, and the way back."""

import numpy as np

from noisebench.image.arrays import FloatArray
from noisebench.model.profile import Profile
from noisebench.tone.curves import ToneCurve, tabulate
from noisebench.tone.scale import Scale
from noisebench.tone.scene import gray_likelihoods


class Stabilizer:
    """Stabilized levels have noise of σ = 1, and count from the mean reading of black."""

    def __init__(self, profile: Profile, scale: Scale, channel: int) -> None:
        levels, noise = scale.levels, profile.noise[channel]
        variance = noise.variance(profile.gray(levels), channel)
        # With 3/8 of a photon added, this is Anscombe's transform wherever the line holds.
        offset = 0 if noise.curve else 3 / 8 * noise.slope**2
        sigma = np.sqrt((variance[:-1] + variance[1:]) / 2 + offset)
        forward = np.r_[0, np.cumsum(np.diff(levels) / sigma)]

        # A denoiser finds the mean reading, which clipping and the transform have both moved.
        likelihood = gray_likelihoods(profile, scale)[channel]
        readings = np.asarray(np.interp(likelihood.centers, levels, forward))
        bias, spread = likelihood.moments(readings, about=forward[likelihood.entries])
        mean = np.maximum.accumulate(forward + np.interp(levels, likelihood.nodes, bias))
        black = np.interp(scale.black, levels, mean)

        self.forward: FloatArray = forward - black
        """The stabilized level of each of the scale's levels."""
        self.top = max(float(mean[-1] - black), 1e-6)
        """The mean reading of white."""
        self._mean, self._x = mean - black, (levels - scale.black) / (scale.white - scale.black)
        self._variances = self._mean[likelihood.entries], np.clip(spread, 0.2, 1.5)

    def variance(self, mean: FloatArray) -> FloatArray:
        """Of the readings that have this mean. It is under 1 where the noise clips."""
        return np.asarray(np.interp(mean, *self._variances), np.float32)

    def toned(self, curve: ToneCurve, means: FloatArray) -> FloatArray:
        """The curve at the clean levels that have these rising means: the unbiased inverse."""
        x = np.interp(means, self._mean, self._x).clip(0, 1)
        return tabulate(curve, np.where(means > 0, x, 0))
