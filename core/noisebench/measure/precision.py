"""How well a profile's variance is known."""

import numpy as np

from noisebench.model.intervals import Z95
from noisebench.model.profile import Profile

WORKING_LEVELS = 0.10, 0.75
"""The part of the range over which precision is stated."""


def precision(profile: Profile) -> float:
    """Widest relative half-width of the 95% interval, over the working levels measured."""
    black = profile.black_level or 0
    working = black + np.linspace(*WORKING_LEVELS, 14) * (profile.white_level - black)
    low, high = np.transpose([channel.measured or (black, np.inf) for channel in profile.noise])
    levels = working[:, None].clip(low, high)
    return float(Z95 * (profile.variance_error(levels) / profile.variance(levels)).max())
