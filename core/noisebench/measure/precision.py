"""How well a profile's variance is known."""

import numpy as np

from noisebench.image.arrays import FloatArray
from noisebench.model.intervals import Z95
from noisebench.model.profile import Profile

WORKING_LEVELS = 0.10, 0.75
"""The part of the range over which precision is stated."""
_CHANCE = 4  # Standard errors.


def precision(profile: Profile) -> float:
    """Widest relative half-width of the 95% interval, over the working levels measured."""
    black, working = profile.black_level or 0, _working(profile)
    low, high = np.transpose([channel.measured or (black, np.inf) for channel in profile.noise])
    levels = working[:, None].clip(low, high)
    return float(Z95 * (profile.variance_error(levels) / profile.variance(levels)).max())


def misfit(profile: Profile) -> float:
    """The largest share by which the model misses a point of the working levels, beyond chance."""
    working, worst = _working(profile), 0.0
    for index, channel in enumerate(profile.noise):
        for point in channel.points:
            miss = abs(point.variance - profile.variance(profile.gray(point.level))[index])
            if working[0] <= point.level <= working[-1] and miss > _CHANCE * point.error:
                worst = max(worst, float(miss / point.variance))
    return worst


def _working(profile: Profile) -> FloatArray:
    black = profile.black_level or 0
    return black + np.linspace(*WORKING_LEVELS, 14) * (profile.white_level - black)
