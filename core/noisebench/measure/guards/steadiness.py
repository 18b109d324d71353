"""Automatic gain or white balance: noise that changes in a way that the light cannot explain.

Under a drifting lamp each pixel moves along the camera's noise curve. Under a changing gain the
curve itself moves, and no single profile is true.
"""

from collections.abc import Sequence

import numpy as np

from noisebench.errors import MeasurementError
from noisebench.image.arrays import FloatArray
from noisebench.measure.accumulate.sums import Bench
from noisebench.measure.guards.pixels import Pixels
from noisebench.model.profile import Profile

_TOLERANCE = 0.025  # Rms over the run; a steady ramp of 9% has that.
_LEAST_DRIFT = 0.005  # Rms.


def gain_drift(profile: Profile, views: Sequence[Pixels], bench: Bench, *, lossy: bool) -> float:
    """The share by which a drifting gain changed the noise, or 0. A large change is refused.

    It is that of the noise over what `profile` expects at each frame's levels.
    A `lossy` codec, vibration and temporal denoising unsettle it too, and widen the tolerance.
    """
    unsettled = 0.15 * bench.shake**0.5 + 0.25 * bench.frames**2
    series = np.concatenate([_series(profile, view) for view in views], axis=1)
    drift = 0.0
    for name, (excess, error, light) in zip(
        profile.channels, series.transpose(2, 0, 1), strict=True
    ):
        known = np.isfinite(excess)
        excess, error, light = excess[known], error[known], light[known]
        if lossy:  # Key frames have more noise than the rest, so only slow changes count.
            excess, error, light = (_halves(values) for values in (excess, error, light))
        # A codec changes its quality unasked, but only a gain changes the level along with it.
        if len(excess) < 2 or (lossy and np.ptp(light) < 0.03):
            continue
        chance = np.square(error).mean()
        tolerance = (0.2 if lossy else _TOLERANCE) + 0.15 * light.std() + unsettled
        if excess.var(ddof=1) > tolerance**2 + chance * (1 + 8 / np.sqrt(len(excess) - 1)):
            raise MeasurementError(
                f"The noise in channel {name} changed by {np.expm1(np.ptp(excess)):.0%} during the "
                "run, which the light does not explain: automatic gain, exposure or white balance "
                "is at work. Set them to manual and measure again."
            )
        if not lossy:
            drift = max(drift, _change_with_light(excess, light, chance + (unsettled / 3) ** 2))
    return drift


def _change_with_light(excess: FloatArray, light: FloatArray, chance: float) -> float:
    """A gain raises `excess` at least as much as `light`, and a lamp does not raise it at all."""
    light = light - light.mean()
    if (power := float(light @ light)) < _LEAST_DRIFT**2 * len(light):
        return 0.0
    slope = float(excess @ light) / power
    error = np.sqrt(max(chance, np.var(excess - slope * light)) / power)
    return slope * float(np.ptp(light)) if slope > max(0.6, 5 * error) else 0.0


def _halves(values: FloatArray) -> FloatArray:
    return np.array([np.median(half) for half in np.array_split(values, 2) if len(half) >= 8])


def _series(profile: Profile, view: Pixels) -> FloatArray:
    """(3, frame, channel): logs of the noise over that expected, its error, and of the light."""
    level, variance = view.sums.course.transpose(1, 0, 3, 2)
    ratio = variance / profile.variance(level)
    usable = view.usable.reshape(*level.shape[:0:-1], -1).mean(axis=2).T > 0.6
    usable &= (variance > 0).all(axis=0)
    # Frames are compared within each view by tile, and the views with each other by pixel.
    overall = view.variance / profile.variance(view.level.T).T
    series = np.full((3, len(level), level.shape[2]), np.nan)
    for channel in np.flatnonzero(usable.sum(axis=0) >= 4):
        tiles = usable[:, channel]
        change = np.log(ratio[:, tiles, channel])
        change -= change.mean(axis=0)
        low, middle, high = np.quantile(change, (0.16, 0.5, 0.84), axis=1)
        signal = level[:, tiles, channel].mean(axis=1) - (profile.black_level or 0)
        series[:, :, channel] = (
            middle - middle.mean() + np.log(overall[channel][view.usable[channel]].mean()),
            1.25 * (high - low) / 2 / np.sqrt(tiles.sum()),
            np.log(np.maximum(signal / np.abs(signal).mean(), 0.5)),
        )
    return series
