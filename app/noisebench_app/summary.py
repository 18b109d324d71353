"""A profile in words and tables: the same in the terminal, the window and the report."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from noisebench.export.check import Verdict
from noisebench.model.capture import Capture
from noisebench.model.intervals import with_interval
from noisebench.model.noise import ChannelNoise
from noisebench.model.profile import Profile
from noisebench.model.sensor import FIGURES

_METHODS = {
    "chart": "between frames, with a ColorChecker",
    "scene": "between frames of a static scene",
    "emva": "from an EMVA 1288 image set",
    "merged": "merged from several exposures",
    "single-image": "estimated from one image",
    "paper": "estimated from one image, as published",
    "ideal": "an ideal camera, not measured",
}


class Table(NamedTuple):
    """Plain text throughout. The first column names the row."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()


class _Model(NamedTuple):
    """The noise model's columns, with a row of cells for each channel."""

    columns: list[str]
    cells: list[list[str]]
    meaning: str


def tables(profile: Profile) -> list[Table]:
    return [table for table in (noise(profile), sensor(profile), measurement(profile)) if table]


def noise(profile: Profile) -> Table:
    columns, cells, meaning = _lines(profile) if profile.is_linear else _curves(profile)
    rows = [
        (channel.name, *row, _span(channel, profile.step))
        for channel, row in zip(profile.noise, cells, strict=True)
    ]
    notes = [f"{meaning}, with 95% intervals."]
    if not profile.is_linear:
        color = ", which depends on the other channels too" if profile.depends_on_color else ""
        notes.append(f"The line does not hold on this camera: the profile uses a curve{color}.")
    if any(channel.measured for channel in profile.noise):
        notes.append("Outside the measured levels the noise is extrapolated.")
    return Table("Noise against level", ("Channel", *columns, "Measured (DN)"), rows, notes)


def sensor(profile: Profile) -> Table | None:
    if not profile.sensor:
        return None
    rows = []
    missing: dict[str, list[str]] = {}
    for name, (label, unit) in FIGURES.items():
        if any(getattr(figures, name) for figures in profile.sensor):
            cells = (figures.describe(name).removesuffix(f" {unit}") for figures in profile.sensor)
            rows.append((f"{label} ({unit})" if unit else label, *cells))
        else:
            missing.setdefault(profile.sensor[0].unmeasured.get(name, ""), []).append(label)
    notes = [f"{', '.join(labels)}: not measured. {why}".strip() for why, labels in missing.items()]
    return Table(
        "Sensor figures (EMVA-style)", ("", *profile.channels) if rows else (), rows, notes
    )


def measurement(profile: Profile) -> Table:
    labels, capture = profile.labels, profile.capture
    frames = [
        (capture.frames, "used"),
        (capture.rejected, "left out"),
        (capture.dropped, "dropped"),
    ]
    black = "not measured" if profile.black_level is None else f"{profile.black_level:.5g}"
    if profile.black_level is not None and not any(f.black_level_dn for f in profile.sensor):
        black += " (declared)"
    inferred = " (inferred)" if profile.white_level_inferred else ""
    steps = f", in steps of {profile.step:g}" if profile.step > 1 else ""
    layout = (
        f"Bayer {profile.bayer}" if profile.bayer else "RGB" if len(profile.noise) == 3 else "mono"
    )
    facts = {
        "Camera": labels.camera,
        "Serial number": labels.serial_number,
        "Operator": labels.operator,
        "Date": f"{profile.created.astimezone():%Y-%m-%d %H:%M %Z}",
        "Source": capture.source,
        "Method": _METHODS[profile.method],
        "Image": f"{capture.size[0]}×{capture.size[1]} {layout}" if capture.size else layout,
        "Levels": f"black {black}, white {profile.white_level:g}{inferred}{steps}",
        "Settings": ", ".join(_setting(capture, name) for name in capture.settings),
        "Compression": capture.compression,
        "Frames": ", ".join(f"{count} {fate}" for count, fate in frames if count),
        "Precision": profile.precision and f"±{100 * profile.precision:.2g}% in variance (95%)",
        "Notes": labels.notes,
    }
    return Table("Measurement", (), [(name, str(text)) for name, text in facts.items() if text])


def findings(profile: Profile) -> Table:
    rows = [
        (finding.kind.capitalize(), f"{finding.message} {finding.remedy}")
        for finding in profile.findings
    ]
    return Table("Findings", (), rows, () if rows else ["None."])


def check(verdict: Verdict) -> Table:
    rows = [(row.figure, row.measured, row.allowed, row.outcome) for row in verdict.rows]
    header = ("Figure", "Measured", "Allowed", "Result")
    return Table(f"Verdict: {verdict.outcome.upper()}", header, rows, [verdict.summary])


def _setting(capture: Capture, name: str) -> str:
    value = capture.settings[name]
    spelled = value if isinstance(value, str) else f"{value:g}"
    return f"{name.replace('_', ' ')} {spelled} {capture.units.get(name, '')}".strip()


def _lines(profile: Profile) -> _Model:
    cells = [
        [with_interval(c.slope, c.slope_error), with_interval(c.intercept, c.intercept_error)]
        for c in profile.noise
    ]
    return _Model(["Slope (DN)", "Intercept (DN²)"], cells, "Variance = slope × level + intercept")


def _curves(profile: Profile) -> _Model:
    """A curve has no slope to state, so it is read at three of the measured levels."""
    ends = [end for channel in profile.noise for end in channel.measured or ()]
    ends = ends or [profile.black_level or 0, profile.white_level]
    quarters = np.linspace(min(ends), max(ends), 5)[1:-1]
    levels = [round(level) if profile.step else float(f"{level:.3g}") for level in quarters]
    grays = profile.gray(levels)
    channels = zip(profile.variance(grays).T, profile.variance_error(grays).T, strict=True)
    cells = [list(map(with_interval, variances, errors)) for variances, errors in channels]
    return _Model(
        [f"At {level:g} DN" for level in levels], cells, "Variance in DN² of a gray at three levels"
    )


def _span(channel: ChannelNoise, step: float) -> str:
    if not channel.measured:
        return "none"
    return " to ".join(f"{level:{'.0f' if step else '.3g'}}" for level in channel.measured)
