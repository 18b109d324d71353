"""The commands and their options. Nothing heavy is imported here, so that help is instant."""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, HelpFormatter, Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from noisebench import __version__

_SOURCE = (
    '"demo", a camera\'s index or device, a stream URL, a video, a folder or a stack of frames'
)
_INPUT = "an image; or a folder, stack or video for a batch"


class _Parser(ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(formatter_class=partial(HelpFormatter, max_help_position=30), **settings)

    def error(self, message: str) -> NoReturn:
        from noisebench.sources import redact

        self.exit(2, f"{self.prog}: {redact(message)}. See `{self.prog} --help`.\n")


def parse(arguments: Sequence[str]) -> Namespace:
    """The options, with `run` naming the module and function of the command."""
    parser = _Parser(
        prog="noisebench",
        usage="%(prog)s [SOURCE] | %(prog)s COMMAND ...",
        description="Calibrate a camera's noise. With no command, open the window on SOURCE.",
        epilog="Exit codes: 0 done; 1 a check failed; 2 bad input, or a result not to be trusted.",
    )
    parser.add_argument("--version", action="version", version=f"Noisebench {__version__}")
    commands = parser.add_subparsers(
        title="commands", metavar="COMMAND [OPTIONS]", prog="noisebench"
    )
    for name, run, add_options, purpose in (
        ("window", "launch.window", _window, "open the window; with no display, measure SOURCE"),
        ("calibrate", "measuring.calibrate", _calibrate, "measure a camera's noise from frames"),
        ("estimate", "measuring.estimate", _estimate, "estimate the noise from one image"),
        ("edges", "mapping.edges", _edges, "find the edges that noise does not explain"),
        ("tonemap", "mapping.tonemap", _tonemap, "map tones without the bias that noise adds"),
        ("show", "profiles.show", _show, "print a profile's figures"),
        ("export", "profiles.export", _export, "write a report, or a file for another program"),
        ("check", "profiles.check", _check, "pass or fail, against a golden profile or limits"),
        ("merge", "measuring.merge", _merge, "join runs at one gain and several exposures"),
        ("cameras", "measuring.cameras", _cameras, "list the attached cameras"),
    ):
        command = commands.add_parser(
            name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}."
        )
        command.set_defaults(run=run)
        add_options(command)
    if not arguments or arguments[0] not in (*commands.choices, "-h", "--help", "--version"):
        arguments = ["window", *arguments]
    options = parser.parse_args(arguments)
    # Windows' shells leave "~" as it is. Inputs and outputs must read it alike to be told apart.
    for name, value in vars(options).items():
        if isinstance(value, Path) or (name in ("source", "dark", "flat") and value):
            setattr(options, name, type(value)(os.path.expanduser(value)))  # noqa: PTH111
    return options


def _window(command: ArgumentParser) -> None:
    command.add_argument("source", nargs="?", metavar="SOURCE", help=_SOURCE)
    _levels(command)


def _calibrate(command: ArgumentParser) -> None:
    add = command.add_argument
    add("source", metavar="SOURCE", help=f"{_SOURCE}, or an EMVA 1288 descriptor")
    _profile_output(command)
    add("--frames", type=int, metavar="N", help="use at most N frames")
    add(
        "--corners",
        type=_numbers,
        metavar="X,Y,...",
        help="the chart's corners at dark skin, bluish green, black and white",
    )
    add("--flat", metavar="SOURCE", help="frames of an even field, for PRNU")
    add("--record", type=Path, metavar="FOLDER", help="also record the frames, losslessly")
    _levels(command, dark=True)
    add = command.add_argument_group("camera").add_argument
    add("--mode", help='size and format as `cameras --modes` lists them, such as "1280x720 YUYV"')
    for control in ("exposure", "gain", "white-balance"):
        add(
            f"--{control}",
            type=float,
            metavar="VALUE",
            help="lock it at VALUE, in the camera's unit",
        )
    for series, result in (("exposures", "one merged profile"), ("gains", "a profile each")):
        purpose = f"measure at these {series}, by default well-spread ones, into {result}"
        add(f"--{series}", type=_numbers, nargs="?", const=(), metavar="A,B,...", help=purpose)
    add("--fault", action="append", default=[], help="switch on a fault of the demo camera")
    _labels(command)


def _estimate(command: ArgumentParser) -> None:
    command.add_argument("image", type=Path, metavar="IMAGE")
    _profile_output(command)
    command.add_argument(
        "--method", choices=("auto", "paper"), default="auto", help="paper: the published procedure"
    )
    _levels(command, dark=True)
    _labels(command)


def _edges(command: ArgumentParser) -> None:
    _input_and_output(command)
    add = command.add_argument
    add(
        "--confidence", type=_fraction, default=0.99, help="such as 0.999 or 99.9%% (default: 0.99)"
    )
    add(
        "--method",
        choices=("contour", "pixel", "paper"),
        default="contour",
        help="default: contour",
    )
    _levels(command, dark=True)


def _tonemap(command: ArgumentParser) -> None:
    _input_and_output(command)
    curve = command.add_mutually_exclusive_group().add_argument
    curve("--gamma", type=float, default=3.0, help="the curve x^(1/GAMMA) (default: 3)")
    curve("--log", type=float, metavar="STRENGTH", help="a logarithmic curve, such as 100")
    curve(
        "--hill", type=_numbers, metavar="MIDPOINT[,EXPONENT]", help="a Hill curve, such as 0.18,1"
    )
    add = command.add_argument
    add(
        "--compensation",
        choices=("bayes", "scaled", "none"),
        default="bayes",
        help="NBC2 (default), NBC1 or none",
    )
    add("--prior", type=Path, metavar="IMAGE", help="a clean image of the scene, for its histogram")
    denoise = command.add_mutually_exclusive_group().add_argument
    denoise("--denoise", action="store_true", help="also remove noise, by the noise model")
    denoise(
        "--nlm",
        dest="denoise",
        action="store_const",
        const="nlm",
        help="or by the paper's non-local means",
    )
    add(
        "--depth", choices=("8", "16", "float"), help="default: the input's, if the format holds it"
    )
    _levels(command, dark=True)


def _show(command: ArgumentParser) -> None:
    command.add_argument("profile", type=Path, metavar="PROFILE")
    command.add_argument("--json", action="store_true", help="for programs")


def _export(command: ArgumentParser) -> None:
    add = command.add_argument
    add("profile", type=Path, metavar="PROFILE")
    add("-o", "--output", type=Path, required=True, metavar="FILE")
    add(
        "--format",
        type=str.lower,
        choices=("pdf", "csv", "yml", "yaml", "dng"),
        help="default: the suffix of FILE",
    )
    add("--picture", type=Path, metavar="IMAGE", help="a frame of the chart, for the report")
    _standard(command, required=False)
    _labels(command)


def _check(command: ArgumentParser) -> None:
    command.add_argument("profile", type=Path, metavar="PROFILE")
    _standard(command, required=True)


def _merge(command: ArgumentParser) -> None:
    command.add_argument("profiles", type=Path, nargs="+", metavar="PROFILE")
    _profile_output(command)


def _cameras(command: ArgumentParser) -> None:
    command.add_argument("--modes", action="store_true", help="also open each, and list its modes")


def _profile_output(command: ArgumentParser) -> None:
    command.add_argument(
        "-o", "--output", type=Path, metavar="PROFILE.json", help="save the profile"
    )


def _input_and_output(command: ArgumentParser) -> None:
    add = command.add_argument
    add("input", type=Path, metavar="INPUT", help=_INPUT)
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT",
        help="an image; for a batch, a folder or a video",
    )
    add("--profile", type=Path, metavar="P", help="default: estimate the noise from the image")


def _standard(command: ArgumentParser, *, required: bool) -> None:
    add = command.add_mutually_exclusive_group(required=required).add_argument
    add("--reference", type=Path, metavar="GOLDEN.json", help="judge against a golden profile")
    add("--limits", type=Path, metavar="LIMITS.toml", help="judge against a limits file")
    command.add_argument(
        "--tolerance",
        type=_fraction,
        default=0.1,
        help="in variance, for --reference (default: 10%%)",
    )


def _levels(command: ArgumentParser, *, dark: bool = False) -> None:
    add = command.add_argument_group("levels").add_argument
    add(
        "--bayer",
        metavar="PATTERN",
        help="a mosaic's top-left cell: RGGB, BGGR, GRBG, GBRG; or none",
    )
    add("--black-level", type=float, metavar="DN", help="default: the source's own")
    add("--white-level", type=float, metavar="DN", help="default: the source's own, or inferred")
    add(
        "--raw",
        type=_raw_layout,
        metavar="WIDTHxHEIGHTxBITS",
        help="the layout of a headerless .raw",
    )
    if dark:
        add("--dark", metavar="SOURCE", help="frames taken with the lens capped")


def _labels(command: ArgumentParser) -> None:
    add = command.add_argument_group("labels, for the profile and the report").add_argument
    for name in ("camera", "serial-number", "operator", "notes"):
        add(f"--{name}", metavar="TEXT")


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not numbers with commas between them") from None


def _fraction(text: str) -> float:
    try:
        value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        value = 0
    if not 0 < value < 1:
        raise ArgumentTypeError(f"{text!r} is neither a fraction like 0.99 nor a share like 99%")
    return value


def _raw_layout(text: str) -> list[int]:
    if not (match := re.fullmatch(r"(\d+)[x×](\d+)[x×](\d+)", text.lower())):
        raise ArgumentTypeError(f"{text!r} is not a layout like 1920x1080x12")
    return [int(number) for number in match.groups()]
