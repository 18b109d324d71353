"""The real window: its start, first use of each feature, and previews during a measurement."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median
from unittest import mock

from benchmarks.speed.driver import PREVIEWS, SIZE, choose_platform, drive, in_window_process
from benchmarks.speed.run import judged, ms, table, times
from benchmarks.speed.timing import race
from noisebench.sources.base import Mode, Source
from noisebench_app.gui.engine import state

_RATE = 30
_LEAST_SOURCE_FPS, _LEAST_PREVIEW_FPS = 29.5, 25
_SLIDER_S, _STALL_S = 0.05, 0.1
_SECONDS_EACH, _LONGEST_RUN_S = 4, 4
_PLOTTING_S = 0.25  # A result's plots are part of the load.
_SLIDER_MOVES = (1, 1, 1, 1, -1, -1, -1, -1)
_DEMO_MODES = {"Demo camera": None, "Demo camera, 1080p": Mode(1920, 1080, "RGB 8-bit")}

_OUR_START = """
import os, sys
from pathlib import Path
from noisebench_app.cli import main
from noisebench_app.gui.places import Places
from noisebench_app.gui.views.window import Window
Places.of_user = lambda: Places(*(Path(sys.argv[1], name) for name in "abc"))
Window.paintEvent = lambda *_: os._exit(0)
main([])
"""
_EMPTY_START = """
import os
from PySide6.QtWidgets import QApplication, QMainWindow
QMainWindow.paintEvent = lambda *_: os._exit(0)
app, window = QApplication([]), QMainWindow()
window.show()
app.exec()
"""


def main(run):
    from benchmarks.speed.features import BUSY_CURVED, QUIET  # Not in the windows' processes.

    where = f"{SIZE[0]}×{SIZE[1]}, {choose_platform()}"
    stall = f"Longest stall (ms, < {ms(_STALL_S)})"
    if run.wants("start"):
        header = ["Until the window appears (ms)", "Over an empty Qt window"]
        table(f"**Start** ({where}).", header, [start_up(run.folder)])
    if run.wants("first use, cold cache"):
        table(
            "**First use,** step by step, with the demo camera: once after installing, when "
            "numba has compiled nothing, and on later starts.",
            ["Step", "Cold (ms)", stall, "Later (ms)", stall],
            first_uses(run.folder),
        )
    sources = [(name, _stream_demo, ["`contour` edges"]) for name in _DEMO_MODES]
    sources += [(case, _stream_case, PREVIEWS) for case in (QUIET, BUSY_CURVED)]
    table(
        f"**Previews** ({where}) while a {_RATE} fps source is measured, run after run. The "
        "slider is then moved while the source plays.",
        [
            "Source",
            "Preview",
            f"Source fps (≥ {_LEAST_SOURCE_FPS})",
            "Dropped (0)",
            f"Preview fps (≥ {_LEAST_PREVIEW_FPS})",
            f"Slider, median / worst (ms, ≤ {ms(_SLIDER_S)})",
            stall,
        ],
        (
            row
            for source, work, previews in sources
            if (wanted := [preview for preview in previews if run.wants(source, preview)])
            for row in in_window_process(work, _new_home(run.folder), source, wanted)
        ),
    )


def _new_home(folder):
    return Path(tempfile.mkdtemp(dir=folder))


def _stall(seconds):
    return judged(ms(seconds), seconds < _STALL_S)


def start_up(folder):
    jobs = [
        partial(subprocess.run, [sys.executable, "-c", code, _new_home(folder)], check=True)
        for code in (_OUR_START, _EMPTY_START)
    ]
    for job in jobs:
        job()
    ours, empty = race(*jobs)
    return ms(ours.wall), times(ours.wall / empty.wall)


def first_uses(folder):
    cache = os.fspath(folder / "numba")
    cold, later = (
        list(in_window_process(_use_everything, _new_home(folder), NUMBA_CACHE_DIR=cache))
        for _ in range(2)
    )
    return [(*first, *second[1:]) for first, second in zip(cold, later, strict=True)]


def _use_everything(report, home):
    def script(driver):
        steps = {"First frame": driver.show("Live"), "Measure": driver.measure()}
        steps |= {preview: driver.show(preview) for preview in list(PREVIEWS)[1:]}
        for name, step in steps.items():
            start = time.perf_counter()
            yield from step
            seconds = time.perf_counter() - start
            yield from driver.wait(0.1)  # For the painting.
            report((name, ms(seconds), _stall(driver.longest_stall())))

    drive(home, script)


def _stream_demo(report, home, name, previews):
    def script(driver):
        yield from driver.show("Live")
        if mode := _DEMO_MODES[name]:
            driver.window.camera_page.controls.mode_chosen.emit(mode)
            yield lambda: len(driver.bench.sources.picture.pixels) == mode.height
        yield from _watch(report, name, previews, driver)

    drive(home, script)


def _stream_case(report, home, case, previews):
    source = _Replay(case.frames(_RATE * (_LONGEST_RUN_S + 1)))  # None repeats within a run.
    with mock.patch.object(state, "open_source", return_value=source):
        drive(home, partial(_watch, report, str(case), previews), source.name)


def _watch(report, name, previews, driver):
    yield from driver.show("Live")
    yield from driver.measure(_LONGEST_RUN_S)
    feed, stage = driver.bench.sources.feed, driver.stage
    for preview in previews:
        yield from driver.show(preview)
        driver.longest_stall()
        start, frames, drawn = time.perf_counter(), feed.frames, stage.frames_drawn
        dropped = -feed.dropped
        while (seconds := time.perf_counter() - start) < _SECONDS_EACH:
            dropped += yield from driver.measure(_LONGEST_RUN_S)
            yield from driver.wait(_PLOTTING_S)
        dropped += feed.dropped
        # One frame may be on its way as the clock stops.
        keeps_up = (feed.frames - frames + 1) / seconds >= _LEAST_SOURCE_FPS
        source_fps = judged(f"{(feed.frames - frames) / seconds:.1f}", keeps_up)
        fps = (stage.frames_drawn - drawn) / seconds
        delays = []
        for steps in _SLIDER_MOVES:
            delays.append((yield from driver.move_slider(steps)))
            yield from driver.wait(0.01 * len(delays) % (1 / _RATE))  # At every phase of a frame.
        figures = (
            source_fps,
            judged(str(dropped), not dropped),
            judged(f"{fps:.1f}", fps >= _LEAST_PREVIEW_FPS),
            judged(f"{ms(median(delays))} / {ms(max(delays))}", max(delays) <= _SLIDER_S),
            _stall(driver.longest_stall()),
        )
        report((name, preview, *figures))


class _Replay(Source):
    """Like a camera, it keeps its own pace, and loses what overflows its driver's buffers."""

    name, live = "replay", True
    _BUFFERS = 4

    def __init__(self, frames):
        self._frames = frames

    def __iter__(self):
        start, index = time.perf_counter(), 0
        while True:
            time.sleep(max(0, start + index / _RATE - time.perf_counter()))
            waiting = int((time.perf_counter() - start) * _RATE) - index + 1
            lost = max(0, waiting - self._BUFFERS)
            self.dropped += lost
            yield self._frames[(index + lost) % len(self._frames)].copy()
            index += lost + 1
