"""`show`, `export` and `check`: commands that read a profile."""

import json
from argparse import Namespace
from typing import Any

from noisebench.errors import MeasurementError, NoisebenchError
from noisebench.export import FORMATS
from noisebench.export.check import Verdict, check_limits, check_reference
from noisebench.model.intervals import Z95
from noisebench.model.profile import Profile
from noisebench.model.sensor import FIGURES, Figure, SensorFigures
from noisebench_app import summary
from noisebench_app.cli import terminal
from noisebench_app.cli.options import with_labels
from noisebench_app.cli.outputs import check_output


def show(options: Namespace) -> None:
    profile = Profile.load(options.profile)
    if not options.json:
        terminal.print_profile(profile)
        return
    bulky = {"format", "version", "noise", "sensor", "patches", "spatial"}
    channels = [_channel(profile, index) for index in range(len(profile.noise))]
    facts = profile.model_dump(mode="json", exclude=bulky)
    print(json.dumps({"channels": channels, **facts}, indent=2))


def export(options: Namespace) -> None:
    output = options.output
    check_output(output, [options.profile, options.reference, options.limits, options.picture])
    profile = with_labels(Profile.load(options.profile), options)
    name = options.format or output.suffix.lower().removeprefix(".")
    if name == "pdf":
        _write_report(profile, options)
    elif name not in FORMATS:
        raise NoisebenchError(
            f"The name {output} does not say which format to write. End it in .pdf, "
            f".{', .'.join(FORMATS)}, or give --format."
        )
    elif options.reference or options.limits or options.picture:
        raise NoisebenchError("Only a PDF holds a verdict or a picture. Leave out those options.")
    else:
        FORMATS[name](profile, output)
    terminal.note(f"Saved {output}")


def check(options: Namespace) -> int:
    verdict = _judge(Profile.load(options.profile), options)
    assert verdict, "the parser requires a standard"
    terminal.print_tables([summary.check(verdict)])
    if verdict.outcome == "undecided":
        raise MeasurementError("The check is undecided. A longer measurement will settle it.")
    return int(verdict.outcome == "fail")


def _judge(profile: Profile, options: Namespace) -> Verdict | None:
    if options.reference:
        golden = Profile.load(options.reference)
        return check_reference(profile, golden, tolerance=options.tolerance)
    return check_limits(profile, options.limits) if options.limits else None


def _write_report(profile: Profile, options: Namespace) -> None:
    from noisebench.chart import find_chart
    from noisebench.sources import read_picture
    from noisebench_app.report import write_report

    picture = read_picture(options.picture) if options.picture else None
    if picture and picture.pixels.ndim == 2:  # A raw camera's report may show an RGB photograph.
        picture = read_picture(picture, bayer=picture.encoding.bayer or profile.bayer)
    chart = find_chart(picture.pixels, bayer=picture.encoding.bayer) if picture else None
    verdict = _judge(profile, options)
    write_report(profile, options.output, picture=picture, chart=chart, verdict=verdict)


def _channel(profile: Profile, index: int) -> dict[str, Any]:
    """A figure for which only a limit is known is null, like one that was not measured."""
    noise = profile.noise[index]
    sensor = profile.sensor[index] if profile.sensor else SensorFigures()
    figures: dict[str, Figure] = {name: f for name in FIGURES if (f := getattr(sensor, name))}
    at_most = {name: figure.value for name, figure in figures.items() if figure.upper_limit}
    at_least = {name: figure.value for name, figure in figures.items() if figure.lower_limit}
    known = {name: figure for name, figure in figures.items() if name not in at_most | at_least}
    errors = {"slope": noise.slope_error, "intercept": noise.intercept_error}
    errors |= {name: figure.error for name, figure in known.items()}
    return {
        "name": noise.name,
        "slope": noise.slope,
        "intercept": noise.intercept,
        "line_holds": not noise.curve,
        "measured_levels": noise.measured,
        **{name: known[name].value if name in known else None for name in FIGURES},
        "margins_95": {name: Z95 * error for name, error in errors.items()},
        "at_most": at_most,
        "at_least": at_least,
        "unmeasured": sensor.unmeasured,
    }
