"""Whole processes: each command beside a script that does the peer's job on the same files."""

import os
import shutil
import subprocess
import sys
from functools import cache, partial
from pathlib import Path

from benchmarks.speed import peers
from benchmarks.speed.api import write_folder
from benchmarks.speed.cases import Case
from benchmarks.speed.features import BUSY_CURVED, QUIET
from benchmarks.speed.run import ms, table, times, verdict
from benchmarks.speed.timing import race

_NOISEBENCH = Path(sys.executable).with_name("noisebench")
_BARE_HELP = "import argparse; argparse.ArgumentParser().print_help()"
_HELP_FLOOR_S, _FILE_FLOOR_S = 0.3, 1.5
_BUSY_SHARE = 0.8
"""Of all cores, for a batch to count as using every one."""
_FOLDER_FILES = 16

_ONE_FILE = (  # The command, its frames, and whether it is given a profile.
    ("estimate", QUIET, False),
    ("edges", QUIET, True),
    ("edges", BUSY_CURVED, True),
    ("edges", BUSY_CURVED, False),
    ("edges", Case("24 MP", 16, "mono", "busy"), True),
    ("tonemap", QUIET, True),
    ("tonemap", BUSY_CURVED, True),
    ("tonemap", BUSY_CURVED, False),
)
_FOLDERS = (("calibrate", QUIET, False), ("edges", QUIET, True), ("tonemap", QUIET, True))


def main(run):
    table(
        "**Command line.** Whole processes on PNG files, beside a Python script that calls the "
        "same peer. For a folder, the cores are those busy beyond what two files take.",
        ["Command", "Frames", "Ours (ms)", "Speed-up", "Cores", "Floor"],
        rows(run),
    )


def rows(run):
    if run.wants("`--help`"):
        our, their = _warm_race([_NOISEBENCH, "--help"], [sys.executable, "-c", _BARE_HELP])
        yield _row("`--help`", "", our, their, our, _within(_HELP_FLOOR_S, our))
    for command, case, profiled in _ONE_FILE:
        name = f"`{command}`, one file" + ", profile" * profiled
        if run.wants(name, case):
            our, their = _warm_race(*_commands(run.folder, command, case, profiled, 1))
            has_floor = case.has_floors and command != "estimate"
            yield _row(name, case, our, their, our, has_floor * _within(_FILE_FLOOR_S, our))
    for command, case, profiled in _FOLDERS:
        name = f"`{command}`, folder of {_FOLDER_FILES}" + ", profile" * profiled
        if run.wants(name, case):
            short, _ = _commands(run.folder, command, case, profiled, 2)
            whole = _commands(run.folder, command, case, profiled, _FOLDER_FILES)
            _execute(short)
            start, our, their = race(*(partial(_execute, line) for line in (short, *whole)))
            rest = our - start
            met = rest.cpu / rest.wall >= _BUSY_SHARE * os.cpu_count()
            floor = verdict(f"{_BUSY_SHARE:.0%} of all cores", met) * (command != "calibrate")
            yield _row(name, case, our, their, rest, floor)


def _row(name, case, our, their, working, floor):
    cores = f"{working.cpu / working.wall:.1f}"
    return name, case, ms(our.wall), times(their.wall / our.wall), cores, floor


def _within(seconds, cost):
    return verdict(f"{seconds} s", cost.wall <= seconds)


def _commands(home, command, case, profiled, count):
    """Our command line, and the peer's."""
    folder = _files(home, case, count)
    files, output = sorted(folder.iterdir()), home / "output"
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir()
    suffix = ".json" if command in ("calibrate", "estimate") else ".png" if count == 1 else ""
    ours = [_NOISEBENCH, command, files[0] if count == 1 else folder, "-o", output / f"our{suffix}"]
    if profiled:
        case.profile.save(home / "profile.json")
        ours += ["--profile", home / "profile.json"]
    return ours, [sys.executable, "-P", peers.__file__, command, output, *files]


@cache
def _files(home, case, count):
    return write_folder(home / f"{count} of {case}", case.frames(count), ".png")


def _warm_race(*lines):
    for line in lines:
        _execute(line)
    return race(*(partial(_execute, line) for line in lines))


def _execute(line):
    done = subprocess.run(line, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, line))} failed:\n{done.stderr}")
