"""What a run of frames says of the scene: its noisy histogram, and the noise at its colors."""

from functools import lru_cache

import numpy as np

from noisebench.image.arrays import FloatArray, Image
from noisebench.image.channels import Bayer, planes
from noisebench.model.profile import Profile
from noisebench.tone.likelihood import Likelihood
from noisebench.tone.scale import Scale

_MEMORY = 32
"""Frames over which a still scene's histogram is averaged."""
_COLOR_SAMPLES, _COLOR_BINS = 1500, 12
_COLOR_DOUBT = 5
"""Gray pixels added to each bin, so that a few stray colors do not decide it."""
_COLOR_TOLERANCE = 0.15
"""A smaller change in variance leaves the tables alone, and so the picture still."""


class Scene:
    def __init__(self, profile: Profile, scale: Scale) -> None:
        self.scale = scale
        self.use(profile)
        self.counts: FloatArray = np.empty(0)
        """Per channel and level of the scale, averaged over the frames."""
        self._frames: FloatArray = np.ones((len(profile.noise), len(scale.levels)))

    def use(self, profile: Profile) -> None:
        """Take the noise from `profile`, and keep the histogram."""
        self._profile = profile
        self._factors: FloatArray = np.ones((len(profile.noise), _COLOR_BINS))
        self.likelihoods = gray_likelihoods(profile, self.scale)

    def add(self, image: Image, bayer: Bayer | None) -> None:
        if self._profile.depends_on_color:
            self._follow_colors(image, bayer)
        self._average(self.scale.count(image, bayer))

    def _follow_colors(self, image: Image, bayer: Bayer | None) -> None:
        """A table sees one channel only, so it takes the mean noise of the colors at each level."""
        channels, scale = planes(image, bayer), self.scale
        height, width = np.min([plane.shape for plane in channels], axis=0)
        stride = int((height * width / _COLOR_SAMPLES) ** 0.5) + 1
        colors = np.array([plane[:height:stride, :width:stride].ravel() for plane in channels])
        bins = np.nan_to_num(colors / scale.white).clip(0, 1) * (_COLOR_BINS - 1)
        factors = np.empty_like(self._factors)
        for channel, each in enumerate(color_factors(self._profile, colors.T).T):
            nearest = np.rint(bins[channel]).astype(np.intp)
            total, count = (np.bincount(nearest, weights, _COLOR_BINS) for weights in (each, None))
            factors[channel] = (total + _COLOR_DOUBT) / (count + _COLOR_DOUBT)
        if np.abs(np.log(factors / self._factors)).max() > _COLOR_TOLERANCE:
            self._factors, knots = factors, np.linspace(0, scale.white, _COLOR_BINS)
            at_levels = np.array([np.interp(scale.levels, knots, factor) for factor in factors])
            self.likelihoods = _likelihoods(self._profile, scale, at_levels)

    def _average(self, counts: FloatArray) -> None:
        """Average where the histogram changed by chance alone, and start over where it did not."""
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


def color_factors(profile: Profile, colors: Image) -> FloatArray:
    """Each channel's variance at `colors`, over that of a gray of the channel's own level."""
    colors = np.nan_to_num(colors).clip(0, np.float64(profile.white_level))
    grays = [
        noise.variance(profile.gray(colors[..., channel]), channel)
        for channel, noise in enumerate(profile.noise)
    ]
    return np.asarray(profile.variance(colors) / np.stack(grays, axis=-1))


@lru_cache(maxsize=4)
def gray_likelihoods(profile: Profile, scale: Scale) -> tuple[Likelihood, ...]:
    return _likelihoods(profile, scale, np.ones(1))


def _likelihoods(profile: Profile, scale: Scale, factors: FloatArray) -> tuple[Likelihood, ...]:
    variances = profile.variance(profile.gray(scale.levels)).T * factors
    return tuple(
        Likelihood(scale, variance, processed=noise.curve is not None)
        for variance, noise in zip(variances, profile.noise, strict=True)
    )
