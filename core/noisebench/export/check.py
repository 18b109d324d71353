"""Pass or fail for a production line, against a golden profile or a limits file."""

import math
from typing import NamedTuple

import numpy as np

from noisebench.errors import NoisebenchError, ProfileError
from noisebench.export.limits import check_limits
from noisebench.export.verdict import Row, Verdict, judge, worst
from noisebench.image.arrays import FloatArray
from noisebench.model.capture import differences
from noisebench.model.intervals import Z95
from noisebench.model.profile import Profile

__all__ = ["Verdict", "check_limits", "check_reference"]

_LEVELS = 64
_BANDS, _LEAST_PATCHES = 3, 6
_CARRY_ERROR = 0.3
"""Share of the step by which a golden patch's variance is carried to the other's color."""


class _Comparison(NamedTuple):
    levels: FloatArray
    ratio: FloatArray
    """Of the profile's variance to the golden one's."""
    error: FloatArray
    """Relative standard error of `ratio`."""


def check_reference(profile: Profile, golden: Profile, *, tolerance: float = 0.1) -> Verdict:
    """Compare variances over the levels that both measured; `tolerance` is a fraction."""
    if not 0 < tolerance < 1:
        raise NoisebenchError(f"A tolerance of {tolerance:.0%} is not between 0 and 100%.")
    _refuse_unlike(profile, golden)
    rows = []
    for index, name in enumerate(profile.channels):
        levels, ratio, error = _by_patches(profile, golden, index) or _by_fits(
            profile, golden, index
        )
        excess, margin = ratio - 1, Z95 * ratio * error
        intervals = zip(excess - margin, excess + margin, strict=True)
        outcome = worst(judge(*ends, least=-tolerance, most=tolerance) for ends in intervals)
        at = np.argmax(np.abs(excess) + (-margin if outcome == "fail" else margin))
        measured = f"{100 * excess[at]:+.1f} ± {100 * margin[at]:.1f}%"
        figure = f"{name} variance at {levels[at]:.4g} DN"
        rows.append(Row(figure, measured, f"±{100 * tolerance:g}%", outcome))
    return Verdict(f"±{100 * tolerance:g}% of the golden profile", tuple(rows))


def _refuse_unlike(profile: Profile, golden: Profile) -> None:
    unlike = differences(_conditions(profile), _conditions(golden))
    if unlike:
        raise ProfileError(
            f"The profile and the golden one were measured with different settings: "
            f"{'; '.join(unlike)}. Measure again with the golden profile's settings."
        )


def _conditions(profile: Profile) -> dict[str, float | str]:
    conditions = profile.capture.settings | {"channels": " ".join(profile.channels)}
    if not profile.white_level_inferred:
        conditions["white_level"] = profile.white_level
    return conditions


def _by_fits(profile: Profile, golden: Profile, index: int) -> _Comparison:
    colors = _shared_levels(profile, golden, index)
    (own, own_error), (gold, gold_error) = (
        (side.variance(colors)[:, index], side.variance_error(colors)[:, index])
        for side in (profile, golden)
    )
    return _Comparison(colors[:, index], own / gold, np.hypot(own_error / own, gold_error / gold))


def _by_patches(profile: Profile, golden: Profile, index: int) -> _Comparison | None:
    """Like patches, pooled into dark, middle and bright ones, where noise depends on color.

    A curve's error there is mostly its misfit, which both runs share and no frames shrink.
    """
    if not (profile.depends_on_color or golden.depends_on_color):
        return None
    rows = []
    for pair in zip(profile.patches, golden.patches, strict=False):
        own, gold = (patch.channels[index] for patch in pair)
        if own.excluded or gold.excluded or not own.variance * gold.variance * own.error:
            continue
        fitted = golden.variance([[each.mean for each in patch.channels] for patch in pair])
        carry = np.log(fitted[0, index] / fitted[1, index])
        error = math.hypot(own.error / own.variance, gold.error / gold.variance)
        rows.append((own.mean, np.log(own.variance / gold.variance) - carry, error, carry))
    if len(rows) < _LEAST_PATCHES:
        return None
    bands = []
    for band in np.array_split(np.array(sorted(rows)), _BANDS):
        weights = band[:, 2] ** -2
        level, gap, _, carry = np.average(band, axis=0, weights=weights)
        scatter = max(1, weights @ (band[:, 1] - gap) ** 2 / (len(band) - 1))
        error = math.hypot(np.sqrt(scatter / weights.sum()), _CARRY_ERROR * carry)
        bands.append((level, np.exp(gap), error))
    return _Comparison(*np.transpose(bands))


def _shared_levels(profile: Profile, golden: Profile, index: int) -> FloatArray:
    """Colors, a row each, at which both profiles measured channel `index`."""
    ranges = [side.noise[index].measured or (0, side.white_level) for side in (profile, golden)]
    low, high = max(low for low, _ in ranges), min(high for _, high in ranges)
    if low >= high:
        spans = " and ".join(f"{low:.4g} to {high:.4g} DN" for low, high in ranges)
        raise ProfileError(
            f"The profiles measured no level in common in channel {profile.channels[index]} "
            f"({spans}). Measure again with the golden profile's lighting."
        )
    if profile.depends_on_color or golden.depends_on_color:
        # The noise of other colors than those measured is only a guess.
        colors = [
            [channel.mean for channel in patch.channels]
            for patch in profile.patches
            if not any(channel.excluded for channel in patch.channels)
            and low <= patch.channels[index].mean <= high
        ]
        if colors:
            return np.array(colors)
    return profile.gray(np.linspace(low, high, _LEVELS))
