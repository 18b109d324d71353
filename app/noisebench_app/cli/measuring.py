"""`calibrate`, `estimate`, `merge` and `cameras`: commands that make a profile."""

import re
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

import noisebench as nb
from noisebench.errors import NoisebenchError
from noisebench.measure.calibration import Snapshot
from noisebench.measure.sensor import add_dark, add_flat
from noisebench.sources import Camera, FolderSource, Source, list_cameras, open_source, read_picture
from noisebench_app.cli import terminal
from noisebench_app.cli.options import levels, with_dark, with_labels
from noisebench_app.cli.outputs import check_profile_output, rescuing
from noisebench_app.summary import Table

_CONTROLS = ("exposure", "gain", "white_balance")


def calibrate(options: Namespace) -> None:
    check_profile_output(options.output, [options.source, options.dark, options.flat])
    unsaved: list[nb.Profile] = []
    with open_source(options.source, **levels(options)) as source:
        _set_up(source, options)
        if isinstance(source, FolderSource) and source.skipped:
            names = ", ".join(path.name for path in source.skipped)
            terminal.note(f"Not part of the series, so left out: {names}")
        is_series = options.gains is not None or options.exposures is not None
        with rescuing(unsaved if source.live else []):  # Files can be measured again.
            (_calibrate_series if is_series else _calibrate_once)(source, options, unsaved)


def estimate(options: Namespace) -> None:
    check_profile_output(options.output, [options.image, options.dark])
    picture = read_picture(options.image, **levels(options))
    profile = with_dark(nb.estimate(picture, method=options.method), options)
    capture = profile.capture.replace(source=options.image.name)
    _deliver(profile.replace(capture=capture), options, options.output)


def merge(options: Namespace) -> None:
    from noisebench.measure.merge import merge

    check_profile_output(options.output, options.profiles)
    _deliver(merge([nb.Profile.load(path) for path in options.profiles]), options, options.output)


def cameras(options: Namespace) -> None:
    rows = [(str(camera.address), camera.name) for camera in list_cameras()]
    notes = [] if rows else ["No camera is attached. Check its cable and driver, or try the demo."]
    rows.append(("demo", "Demo camera (simulated)"))
    tables = [Table("Cameras", ("Source", "Name"), rows, notes)]
    for address, name in rows if options.modes else ():
        with open_source(address) as camera:
            assert isinstance(camera, Camera)
            tables.append(Table(f"Modes of {name}", (), [], [str(mode) for mode in camera.modes()]))
    terminal.print_tables(tables)


def _set_up(source: Source, options: Namespace) -> None:
    if options.fault:
        _switch_on(source, options.fault)
    if options.mode:
        camera = _camera(source, "--mode")
        modes = {_key(str(mode)): mode for mode in camera.modes()}
        if _key(options.mode) not in modes:
            offered = ", ".join(map(str, modes.values()))
            raise NoisebenchError(f"{source.name} has no mode {options.mode!r}. It has {offered}.")
        camera.set_mode(modes[_key(options.mode)])
        camera.encoding = camera.encoding.override(
            options.bayer, options.black_level, options.white_level
        )
    for name in _CONTROLS:
        if (value := getattr(options, name)) is not None:
            control = _camera(source, f"--{name}".replace("_", "-")).set_control(name, value)
            terminal.note(f"{name}: asked {value:g}, actual {control.actual:g} {control.unit}")


def _switch_on(source: Source, faults: list[str]) -> None:
    from noisebench.sources.demo import FAULTS, DemoCamera

    known = {_key(name): name for name in FAULTS}
    if not isinstance(source, DemoCamera) or not set(map(_key, faults)) <= set(known):
        raise NoisebenchError(f"--fault is for the demo camera, which has: {', '.join(FAULTS)}.")
    source.faults.update(known[_key(fault)] for fault in faults)


def _calibrate_once(source: Source, options: Namespace, unsaved: list[nb.Profile]) -> None:
    with ExitStack() as stack:
        # Opened first, so that a mistyped name is refused before the measurement.
        dark, flat = (
            stack.enter_context(open_source(name, **levels(options))) if name else None
            for name in (options.dark, options.flat)
        )
        with _progress(source, options.frames, unsaved) as progress:
            profile = nb.calibrate(
                source,
                count=options.frames,
                chart=_chart(options.corners),
                record=options.record,
                progress=progress,
            )
        unsaved.append(profile)
        if dark:
            unsaved[0] = add_dark(unsaved[0], dark)
        if flat:
            unsaved[0] = add_flat(unsaved[0], flat)
    _deliver(unsaved[0], options, options.output)


def _calibrate_series(source: Source, options: Namespace, unsaved: list[nb.Profile]) -> None:
    from noisebench.measure.merge import merge
    from noisebench.measure.series import exposure_series, gain_series

    by_gain = options.gains is not None
    if (
        options.flat
        or options.record
        or (by_gain and (options.dark or options.exposures is not None))
    ):
        raise NoisebenchError(
            "A series takes neither --flat nor --record, and --gains takes neither --exposures nor "
            "--dark. Leave them out."
        )
    series, steps = (
        (gain_series, options.gains) if by_gain else (exposure_series, options.exposures)
    )
    camera, chart, output = _camera(source, "A series"), _chart(options.corners), options.output
    with _progress(source, None, []) as progress:
        unsaved.extend(
            series(camera, steps or None, count=options.frames, chart=chart, progress=progress)
        )
    if not by_gain:
        _deliver(with_dark(merge(unsaved), options), options, output)
        return
    for profile in unsaved:
        gain = profile.capture.settings["gain"]
        _deliver(profile, options, output and output.with_stem(f"{output.stem}-gain{gain:g}"))


@contextmanager
def _progress(
    source: Source, count: int | None, unsaved: list[nb.Profile]
) -> Iterator[Callable[[Snapshot], None]]:
    """Shows the snapshots. An interrupt adds the last one's profile to `unsaved`."""
    latest: list[nb.Profile] = []
    total = min(filter(None, (count, source.length)), default=None)
    with terminal.progress_bar() as bar:
        task = bar.add_task(f"Measuring {source.name}", total=total, status="")

        def show(snapshot: Snapshot) -> None:
            precision = f", ±{snapshot.precision:.1%}" if snapshot.precision else ""
            bar.update(task, completed=snapshot.seen, status=f"{snapshot.seen} frames{precision}")
            latest[:] = [snapshot.profile] if snapshot.profile and not snapshot.refusal else []

        try:
            yield show
        except KeyboardInterrupt:
            unsaved += latest
            raise
        bar.update(task, total=1, completed=1, status="done")


def _deliver(profile: nb.Profile, options: Namespace, output: Path | None) -> None:
    profile = with_labels(profile, options)
    try:
        if output:
            profile.save(output)
            terminal.note(f"Saved {output}")
    finally:  # The figures outlive a failed save, and the file a closed pipe.
        terminal.print_profile(profile)


def _chart(corners: list[float] | None) -> nb.Chart | None:
    if corners and len(corners) != 8:
        raise NoisebenchError("--corners takes eight numbers: x and y of each of four corners.")
    return nb.Chart.from_corners(np.reshape(corners, (4, 2))) if corners else None


def _camera(source: Source, needer: str) -> Camera:
    if not isinstance(source, Camera):
        raise NoisebenchError(f"{needer} needs a camera, and {source.name} is none. Leave it out.")
    return source


def _key(name: str) -> str:
    """A name, however it was typed."""
    return re.sub(r"[\W_]", "", name.lower().replace("×", "x"))
