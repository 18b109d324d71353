"""Each fault of the bench or the camera in words: its size, what was done, and the remedy."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from noisebench.measure.accumulate.sums import Bench
from noisebench.measure.accumulate.tiles import NO_PATCH
from noisebench.measure.guards.memory import LEAST_CORRELATION
from noisebench.measure.guards.pixels import Pixels
from noisebench.model.findings import Finding
from noisebench.model.profile import Profile

REMEDIES = {
    "flicker": "Use a DC lamp, or an exposure that is a whole number of mains half-cycles.",
    "banding": "Use a DC lamp, or an exposure that is a whole number of mains half-cycles.",
    "drift": "Let the lamp warm up, and shut out daylight.",
    "repeated frames": "Ask for a frame rate that the camera can deliver at this exposure.",
    "hot pixels": "Turn on the camera's defect correction, or cool the sensor.",
    "clipping": "Change the exposure until the white patch, and the black one, show their noise.",
    "vibration": "Mount the camera and the chart on one rigid base, away from fans.",
    "temporal denoising": "Turn off the camera's temporal (3D) noise reduction.",
    "occlusion": "Keep hands and anything else that moves out of the view while measuring.",
    "bump": "Do not touch the camera or the bench while measuring.",
    "compression": "Choose an uncompressed pixel format, or a lossless file format.",
    "nonlinear": "To measure the sensor itself, choose raw output or turn off gamma and contrast.",
    "narrow range": "Show the camera a chart, or a scene with both dark and bright areas.",
    "dropped frames": "Choose a smaller frame size or a lower frame rate.",
    "few frames": "Remove whatever the other findings name, and measure again.",
    "gain drift": "Set gain, exposure and white balance to manual, and let the camera warm up.",
    "source lost": "Check the cable or the network, and measure again for more precision.",
}
"""By the finding's kind."""

_LEAST_LIGHT = 0.003  # Rms.
_LEAST_EFFECT = 0.004  # On the variance, had the change been counted as noise.


def finding(
    kind: str, value: float | None, message: str, severity: Literal["info", "warning"] = "info"
) -> Finding:
    return Finding(
        kind=kind, severity=severity, value=value, message=message, remedy=REMEDIES[kind]
    )


def light_findings(profile: Profile, bench: Bench, views: Sequence[Pixels]) -> Iterator[Finding]:
    """Flicker, bands and drift in `bench`, the mean over `views`."""
    freedom = sum(view.sums.freedom for view in views)
    # Few frames, or few pixels, show some shared change by chance.
    least_effect = max(_LEAST_EFFECT, max(0.02, 5 / views[0].level.size ** 0.5) / freedom**0.5)
    scale = _level_over_light(profile, float(np.mean(views[0].sums.trend)))

    def size_of(power: float) -> float:
        """Rms share of the light, or 0 if that does not matter."""
        size = scale * power**0.5
        return size if size > _LEAST_LIGHT and power * bench.visibility > least_effect else 0

    drift = max(2 * np.ptp(v.sums.trend) / (sum(v.sums.trend) + 1e-30) for v in views)
    drifting = drift**2 / 12 if 0 < drift <= 2 else 0
    # Bands that do not fit the frame a whole number of times also move its mean a little.
    if (size := size_of(bench.flicker)) and bench.flicker > bench.bands / 4:
        yield finding("flicker", size, f"The light flickers by {size:.1%} rms. That was taken out.")
    if (size := size_of(bench.bands)) and bench.bands > (bench.flicker + drifting) * scale**2 / 100:
        message = f"Bands of {size:.1%} rms roll through the picture. They were taken out."
        yield finding("banding", size, message)
    if size := size_of(drifting) * 12**0.5:
        yield finding("drift", size, f"The brightness drifted by {size:.1%}. That was taken out.")


def _level_over_light(profile: Profile, level: float) -> float:
    """An undeclared black level makes changes of the light look small. The line shows about it."""
    if profile.black_level is not None or not profile.is_linear:
        return 1.0
    black = min(-c.intercept / c.slope if c.slope > 5 * c.slope_error else 0 for c in profile.noise)
    return level / (level - black) if 0 < black < level else 1.0


def bench_findings(bench: Bench, views: Sequence[Pixels], blown: float) -> Iterator[Finding]:
    """The other faults in `bench`. The share `blown` of a frame is white."""
    if shake := np.sqrt(bench.shake):
        message = f"The picture shakes by {shake:.2f} px rms. Pixels on edges were left out."
        yield finding("vibration", shake, message)
    if bench.frames >= LEAST_CORRELATION:
        message = (
            f"The noise of consecutive frames is correlated by {bench.frames:.2f}, as under "
            "temporal denoising. The variance is that of distant frames in a still scene."
        )
        yield finding("temporal denoising", bench.frames, message, "warning")
    hot = np.concatenate([view.hot.ravel() for view in views])
    if hot.sum() >= 4 and (share := float(hot.mean())) > 2e-4:
        message = (
            f"{share:.2%} of the measured pixels are hot, dead or blinking. They were left out."
        )
        yield finding("hot pixels", share, message)
    yield from _clipping(max(views, key=lambda view: view.sums.frames), blown)


def _clipping(view: Pixels, blown: float) -> Iterator[Finding]:
    """A few black shadows and glints are part of any scene; more than that is an exposure fault."""
    high, low = (
        counts.reshape(view.level.shape) > view.sums.frames / 5
        for counts in (view.sums.high, view.sums.low)
    )
    on_chart = view.patches != NO_PATCH
    where, least = (on_chart, 0.008) if on_chart.any() else (~on_chart, 0.05)
    white = float(high[:, where].mean()) if on_chart.any() else blown
    black = float(low[:, where].mean())
    if white > least or black > 0.25:
        place = "the patches clip" if on_chart.any() else "the picture clips"
        limit, share = ("white", white) if white > least else ("black", black)
        message = f"{share:.0%} of {place} at {limit}. Those levels were left out."
        yield finding("clipping", share, message)


def profile_findings(profile: Profile, bench: Bench) -> Iterator[Finding]:
    """What limits the use of `profile`."""
    if (codec := profile.capture.compression) or bench.shows_blocks:
        cause = f"went through lossy {codec}" if codec else "show the 8×8 blocks of a lossy codec"
        message = (
            f"The frames {cause}, which reshapes the noise. The profile is that of the result."
        )
        yield finding("compression", None if codec else bench.seams, message, "warning")
    if not profile.is_linear:
        tinted = " that also depends on the other channels" if profile.depends_on_color else ""
        message = (
            "The variance is no straight line in the level, as behind a tone curve. The profile "
            f"carries a curve{tinted}, and its slope is not a gain."
        )
        yield finding("nonlinear", None, message)
    unsure = [
        channel.measured
        for channel in profile.noise
        if channel.measured and not channel.curve and _reach(profile, channel.measured) < 0.1
        if channel.slope_error > 0.2 * channel.slope
    ]
    if unsure:
        low, high = min(ends[0] for ends in unsure), max(ends[1] for ends in unsure)
        message = (
            f"Only levels from {low:.4g} to {high:.4g} DN were measured, too few to show how the "
            "noise changes with the level. At other levels the profile is a guess."
        )
        yield finding("narrow range", high - low, message, "warning")
    if dropped := profile.capture.dropped:
        message = f"The source lost {dropped} frames. That does not bias the result."
        yield finding("dropped frames", dropped, message)


def _reach(profile: Profile, measured: tuple[float, float]) -> float:
    return (measured[1] - measured[0]) / profile.white_level
