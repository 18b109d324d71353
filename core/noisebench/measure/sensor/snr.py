"""Signal-to-noise ratio against level."""

import numpy as np

from noisebench.image.arrays import FloatArray
from noisebench.model.profile import Profile


def snr_curve(profile: Profile, count: int = 200) -> tuple[FloatArray, FloatArray]:
    """`count` levels from just above black to white, and the temporal SNR, `(count, channels)`.

    The signal is the level above black, which counts as 0 unless it is known. The levels are
    spaced evenly in the signal's logarithm; the SNR is a ratio, along the gray axis.
    """
    black = profile.black_level or 0.0
    span = profile.white_level - black
    signal = np.geomspace(min(profile.step or np.inf, span / 1000), span, count)
    levels = black + signal
    return levels, signal[:, None] / np.sqrt(profile.variance(profile.gray(levels)))
