"""Runs at one gain and several exposures, as one profile from the shadows to saturation."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import combinations

import numpy as np

from noisebench.errors import ProfileError
from noisebench.measure.fit import fit_points
from noisebench.measure.precision import precision
from noisebench.measure.sensor.figures import saturation_level, with_sensor_figures
from noisebench.measure.smooth import Colors
from noisebench.model.capture import Capture, differences
from noisebench.model.findings import Finding
from noisebench.model.noise import ChannelNoise, Correlation
from noisebench.model.profile import Profile
from noisebench.model.sensor import FIGURES, SensorFigures

_TOLERANCE = 0.08
"""Of the variance, beyond three standard errors. Exposure itself changes it a little."""
_CURVED_TOLERANCE = 0.3
"""A processed camera's noise also depends on color, and each exposure shows other colors."""


def merge(profiles: Iterable[Profile]) -> Profile:
    """One profile through the points of all `profiles`.

    Its patches, labels and spatial noise are those of the run that spans the most levels. Runs of
    other settings (but for the exposure), or whose noise disagrees, are refused.
    """
    runs = list({profile.noise: profile for profile in profiles}.values())
    if len(runs) < 2:
        raise ProfileError("Merging needs two or more different runs. Measure another exposure.")
    for number, run in enumerate(runs, 1):
        if run.method not in ("chart", "scene", "emva", "merged"):
            raise ProfileError(f"Run {number} was not measured from frames. Leave it out.")
    for (first, a), (second, b) in combinations(enumerate(runs, 1), 2):
        if cause := _other_format(a, b) or _other_noise(a, b):
            raise ProfileError(
                f"Runs {first} and {second} cannot be merged: {cause}. "
                "Merge runs of one camera that differ only in exposure."
            )
    best = max(runs, key=_span)
    # A run that was given dark frames knows its black level better than one that declared it.
    darkened = max(runs, key=lambda run: bool(run.sensor and run.sensor[0].black_level_dn))
    blacks = [run.black_level for run in (darkened, *runs) if run.black_level is not None]
    merged = Profile(
        method="merged",
        labels=best.labels,
        capture=_capture(runs),
        bayer=best.bayer,
        black_level=blacks[0] if blacks else None,
        white_level=max(run.white_level for run in runs),
        white_level_inferred=all(run.white_level_inferred for run in runs),
        step=best.step,
        noise=best.noise,
        correlation=_correlation(runs),
        spatial=best.spatial,
        patches=best.patches,
    )
    merged = merged.replace(noise=[_fit(runs, merged, index) for index in range(len(best.noise))])
    merged = merged.replace(
        precision=precision(merged),
        findings=_findings(runs, merged),
        sensor=[_figures(runs, merged, index) for index in range(len(best.noise))],
    )
    return with_sensor_figures(merged)


def _other_format(a: Profile, b: Profile) -> str | None:
    settings = {name: value for name, value in a.capture.settings.items() if name != "exposure"}
    causes = differences(settings, b.capture.settings)
    # A dim run may have inferred a lower white level than the camera's.
    whites = [None if run.white_level_inferred else f"{run.white_level:g}" for run in (a, b)]
    for name, first, second in (
        ("channels", ", ".join(a.channels), ", ".join(b.channels)),
        ("pattern", a.bayer, b.bayer),
        ("size", *("{}×{}".format(*s) if (s := run.capture.size) else None for run in (a, b))),
        ("step", f"{a.step:g}", f"{b.step:g}"),
        ("white level", *whites),
        ("compression", a.capture.compression or "none", b.capture.compression or "none"),
        ("serial number", a.labels.serial_number, b.labels.serial_number),
    ):
        if first and second and first != second:
            causes.append(f"{name} {first} against {second}")
    return ", ".join(causes) or None


def _other_noise(a: Profile, b: Profile) -> str | None:
    """Compared over the levels that both measured, or else across the gap between them."""
    ends = np.array([[channel.measured or (0, 0) for channel in run.noise] for run in (a, b)])
    levels = np.linspace(ends[..., 0].max(axis=0), ends[..., 1].min(axis=0), 9)
    first, second = a.variance(levels), b.variance(levels)
    error = np.hypot(a.variance_error(levels) / first, b.variance_error(levels) / second)
    gap = np.log(second / first)
    excess = np.median(np.abs(gap) - 3 * error, axis=0)
    if excess.max() <= (_TOLERANCE if a.is_linear and b.is_linear else _CURVED_TOLERANCE):
        return None
    worst = int(excess.argmax())
    ratio = np.exp(np.median(gap[:, worst]))
    return (
        f"in channel {a.channels[worst]} one has {max(ratio, 1 / ratio):.2f} times the other's "
        "variance, as if the gain had changed"
    )


def _span(run: Profile) -> float:
    return sum(float(np.ptp(channel.measured or 0)) for channel in run.noise)


def _fit(runs: Sequence[Profile], merged: Profile, index: int) -> ChannelNoise:
    tinted = any(run.depends_on_color for run in runs)
    # A merged profile may be given again beside one of its own runs, which is no new evidence.
    points = dict.fromkeys(point for run in runs for point in run.noise[index].points)
    return fit_points(
        merged.channels[index],
        list(points),
        step=merged.step,
        black_level=merged.black_level,
        white_level=merged.white_level,
        colors=partial(_colors, runs, index) if tinted else None,
    )


def _colors(runs: Sequence[Profile], index: int) -> Colors:
    rows = [
        (*(channel.mean for channel in patch.channels), own.variance, own.error / own.variance)
        for run in runs
        for patch in run.patches
        if not (own := patch.channels[index]).excluded and own.variance > 0
    ]
    table = np.reshape(rows, (-1, 5))
    return Colors(table[:, :3], table[:, 3], table[:, 4], index)


def _capture(runs: Sequence[Profile]) -> Capture:
    """The settings that all runs share, and their frames together."""
    captures = [run.capture for run in runs]
    shared = {
        name: value
        for capture in captures
        for name, value in capture.settings.items()
        if all(other.settings.get(name, value) == value for other in captures)
    }
    totals = {
        name: sum(getattr(capture, name) for capture in captures)
        for name in ("frames", "rejected", "dropped")
    }
    source = ", ".join(dict.fromkeys(capture.source for capture in captures if capture.source))
    return captures[0].replace(source=source, settings=shared, **totals)


def _correlation(runs: Sequence[Profile]) -> Correlation | None:
    """Weighted by span: in a dim run, row noise makes neighbors alike on any sensor."""
    rows = [(c.neighbors, c.frames or 0, *c.channels) for run in runs if (c := run.correlation)]
    if len(rows) < len(runs):
        return None
    neighbors, frames, *channels = np.average(rows, 0, [_span(run) + 1e-30 for run in runs])
    return Correlation(neighbors=neighbors, frames=frames, channels=tuple(channels))


def _findings(runs: Sequence[Profile], merged: Profile) -> list[Finding]:
    """The worst of each kind, but for what the other exposures make good."""
    found = [finding for run in runs for finding in run.findings]
    cured = {"clipping", "narrow range"} | ({"nonlinear"} if merged.is_linear else set())
    found.sort(key=lambda finding: (finding.severity == "warning", finding.value or 0))
    return [finding for kind, finding in {f.kind: f for f in found}.items() if kind not in cured]


def _figures(runs: Sequence[Profile], merged: Profile, index: int) -> SensorFigures:
    """What any run's dark frames and flat field showed, and the saturation that all show."""
    known = [run.sensor[index] for run in runs if run.sensor]
    values = {
        name: next(filter(None, (getattr(figures, name) for figures in known)), None)
        for name in FIGURES
    }
    values["saturation_dn"] = saturation_level(merged, index, runs) or values["saturation_dn"]
    return SensorFigures(**values, unmeasured=known[0].unmeasured if known else {})
