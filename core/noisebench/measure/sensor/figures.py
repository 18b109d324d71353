"""The figures that follow from a profile's line and from what its dark frames showed."""

import math
from collections.abc import Sequence

from noisebench.model.noise import ChannelNoise
from noisebench.model.profile import Profile
from noisebench.model.sensor import FIGURES, Figure, SensorFigures

_NEEDS_DARK = "It needs dark frames. Cap the lens and add them."
_NEEDS_FLAT = "It needs a flat field. Add frames of an evenly lit, featureless surface."
_NEEDS_SATURATION = "Saturation was not observed. Measure a series of exposures that reaches it."

_MAX_NEIGHBOR_CORRELATION = 0.05
_MAX_OTHER_CORRELATION = 0.1
_MAX_GAIN_ERROR = 0.1
_SATURATION_REACH = 0.025
"""Largest gap from the highest level measured to the onset of clipping, as a share of that."""

DARK_FIGURES = ("black_level_dn", "dark_noise_dn", "dsnu_dn", "hot_pixels")
_IN_ELECTRONS = {
    "gain_dn_per_e": (),
    "read_noise_e": ("dark_noise_dn",),
    "dsnu_e": ("dsnu_dn",),
    "saturation_e": ("saturation_dn", "black_level_dn"),
    "max_snr": ("saturation_dn", "black_level_dn"),
    "dynamic_range": ("saturation_dn", "black_level_dn", "dark_noise_dn"),
}
"""What each figure in electrons needs, besides the gain."""


def with_sensor_figures(profile: Profile) -> Profile:
    """`profile` with every figure that follows from it, and the reason for each of the others."""
    known = profile.sensor or (SensorFigures(),) * len(profile.noise)
    return profile.replace(
        sensor=tuple(_completed(figures, profile, index) for index, figures in enumerate(known))
    )


def processing(profile: Profile) -> str | None:
    """Why the levels are not those of a bare linear sensor, or `None` if they are."""
    correlation = profile.correlation
    if profile.method in ("single-image", "paper"):
        return "One image cannot show that the sensor is unprocessed. Calibrate from frames."
    if correlation is None:
        return "It was not measured whether the camera processes its frames. Calibrate from frames."
    if profile.capture.compression:
        cause = f"The frames are compressed ({profile.capture.compression})"
    elif not profile.is_linear:
        cause = "The variance does not follow a line, as under a tone curve"
    elif abs(correlation.neighbors) > _MAX_NEIGHBOR_CORRELATION:
        cause = f"Neighboring pixels share their noise (correlation {correlation.neighbors:.2f})"
    elif max(map(abs, correlation.channels), default=0) > _MAX_OTHER_CORRELATION:
        cause = "The channels share their noise, as after color correction"
    elif abs(correlation.frames or 0) > _MAX_OTHER_CORRELATION:
        cause = f"Consecutive frames share their noise (correlation {correlation.frames:.2f})"
    elif any(line.slope * profile.white_level <= line.intercept for line in profile.noise):
        # A gamma near 2 flattens photon noise into a line that fits well and means nothing.
        cause = "The variance hardly grows with the level, as under a tone curve"
    else:
        return None
    return f"{cause}. Measure the camera's raw, uncompressed output."


def _completed(known: SensorFigures, profile: Profile, index: int) -> SensorFigures:
    line, processed = profile.noise[index], processing(profile)
    values: dict[str, Figure | None] = {name: getattr(known, name) for name in FIGURES}
    values |= dict.fromkeys(_IN_ELECTRONS)
    values["saturation_dn"] = known.saturation_dn or saturation_level(profile, index, [profile])
    reasons = {name: known.unmeasured.get(name, _NEEDS_DARK) for name in DARK_FIGURES}
    reasons |= {
        "saturation_dn": _NEEDS_SATURATION,
        "prnu": known.unmeasured.get("prnu", _NEEDS_FLAT),
    }
    no_gain = processed
    if processed:
        for name in ("hot_pixels", "saturation_dn", "prnu"):
            values[name], reasons[name] = None, processed
    elif line.slope_error >= _MAX_GAIN_ERROR * line.slope:
        no_gain = "The slope is too uncertain. Measure more frames, over a wider range of levels."
    if no_gain:
        reasons |= dict.fromkeys(_IN_ELECTRONS, no_gain)
    else:
        values |= _in_electrons(values, line, profile.step)
        for name, needs in _IN_ELECTRONS.items():
            reasons[name] = " ".join(dict.fromkeys(reasons[n] for n in needs if not values[n]))
    unmeasured = {name: reasons[name] for name in FIGURES if values[name] is None}
    return known.replace(**values, unmeasured=unmeasured)


def _in_electrons(
    known: dict[str, Figure | None], line: ChannelNoise, step: float
) -> dict[str, Figure]:
    """EMVA 1288's figures, as far as the `known` ones in DN allow."""
    gain = line.slope

    def electrons(figure: Figure) -> Figure:
        error = math.hypot(figure.error, figure.value * line.slope_error / gain)
        return figure.replace(value=figure.value / gain, error=error / gain)

    found = {"gain_dn_per_e": Figure(value=gain, error=line.slope_error)}
    if dsnu := known["dsnu_dn"]:
        found["dsnu_e"] = electrons(dsnu)
    if dark := known["dark_noise_dn"]:
        read = math.sqrt(dark.value**2 - step**2 / 12)
        error = dark.error * dark.value / read
        found["read_noise_e"] = electrons(dark.replace(value=read, error=error))
    top, black = known["saturation_dn"], known["black_level_dn"]
    if top and black and top.value > black.value:
        full = found["saturation_e"] = electrons(top.replace(value=top.value - black.value))
        snr = math.sqrt(full.value)
        found["max_snr"] = Figure(value=snr, error=full.error / (2 * snr))
        if dark:
            # SNR = n / √(dark² + n) is 1 at this many electrons.
            threshold = 0.5 + math.sqrt(0.25 + (dark.value / gain) ** 2)
            ratio = full.value / threshold
            found["dynamic_range"] = Figure(
                value=ratio,
                error=ratio * math.hypot(full.error / full.value, dark.error / dark.value),
                lower_limit=dark.upper_limit,
            )
    return found


def clip_level(profile: Profile, index: int, runs: Sequence[Profile]) -> float | None:
    """The level at which `runs` saw a channel stop rising, if they did."""
    stuck = [
        channel.mean
        for run in runs
        for channel in (patch.channels[index] for patch in run.patches)
        if channel.excluded == "clipped" and channel.mean > profile.white_level / 2
        if channel.variance < 0.5 * profile.variance(profile.gray(channel.mean))[index]
    ]
    scene_clips = any(f.kind == "clipping" for r in runs if not r.patches for f in r.findings)
    return max(stuck, default=profile.white_level if scene_clips else None)


def saturation_level(profile: Profile, index: int, runs: Sequence[Profile]) -> Figure | None:
    """The level of greatest variance, if levels were measured just under clipping and past it."""
    measured, top = profile.noise[index].measured, clip_level(profile, index, runs)
    if measured is None or top is None:
        return None
    sigma = math.sqrt(profile.variance(profile.gray(top))[index])
    # Clipping takes variance faster than light adds it from two standard deviations below.
    onset = max(top - 2 * sigma, measured[1])
    if (gap := onset - measured[1]) > _SATURATION_REACH * top + 2 * sigma:
        return None
    return Figure(value=max(onset, 0), error=max(gap, sigma) / 2)
