"""The window under load: start-up, a measured 1080p stream, and switching sources for a long time.

Run it on a quiet machine with a display: `python -m benchmarks.window [--minutes 20]`.
"""

import argparse
import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.table import print_table
from noisebench.sources import Recorder
from noisebench.sources.base import Mode
from noisebench.sources.demo import DemoCamera
from noisebench_app.gui.control.bench import Bench
from noisebench_app.gui.engine.interpreter import keep_pauses_short
from noisebench_app.gui.engine.state import DEMO, Request
from noisebench_app.gui.places import Places

SECONDS_PER_PAGE = 6

_UNTIL_PAINTED = """
import os, sys
from pathlib import Path
from noisebench_app.gui import run
from noisebench_app.gui.places import Places
from noisebench_app.gui.views.window import Window

Places.of_user = lambda: Places(*(Path(sys.argv[1], name) for name in "abc"))
Window.paintEvent = lambda *_: os._exit(0)
run()
"""


class Stalls:
    """The longest time that the event loop took to come round."""

    def __init__(self):
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._beat)
        self._timer.start()
        self._longest, self._last = 0.0, time.perf_counter()

    def take(self):
        longest, self._longest = self._longest, 0.0
        return f"{1000 * longest:.0f}"

    def _beat(self):
        now = time.perf_counter()
        self._longest, self._last = max(self._longest, now - self._last), now


def run_until(condition):
    loop, timer = QEventLoop(), QTimer(interval=10)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()


def keep_measuring(bench, seconds):
    """One run after another. Returns the frames that they dropped."""
    end, dropped = time.monotonic() + seconds, 0
    while time.monotonic() < end:
        bench.measuring.start()
        run_until(lambda: not bench.measuring.job)
        dropped += bench.shelf.current.profile.capture.dropped
        if len(bench.shelf.entries) > 1:
            bench.window.commands.remove.trigger()
            bench.window.notices.dismiss("removed")
    return dropped


def open_source(bench, address):
    before = bench.sources.feed
    bench.open(Request(address))
    run_until(lambda: bench.sources.feed not in (None, before))


def start_up(home):
    def once():
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", _UNTIL_PAINTED, home], check=True)
        return time.perf_counter() - start

    seconds = statistics.median(once() for _ in range(3))
    print_table(["From launch to the first paint (s)"], [[f"{seconds:.2f}"]])


def streaming(bench):
    stage, stalls = bench.window.stage, Stalls()
    open_source(bench, DEMO)
    for tab in stage.bar.tabs.actions():
        tab.trigger()
        keep_measuring(bench, 1)
    yield "First use of each page", "", "", "", stalls.take()
    feed = bench.sources.feed
    bench.window.camera_page.controls.mode_chosen.emit(Mode(1920, 1080, "RGB 8-bit"))
    run_until(lambda: len(bench.sources.picture.pixels) == 1080)
    for tab in stage.bar.tabs.actions():
        tab.trigger()
        start, frames, drawn = time.monotonic(), feed.frames, stage.frames_drawn
        dropped = keep_measuring(bench, SECONDS_PER_PAGE)
        seconds = time.monotonic() - start
        rates = ((feed.frames - frames) / seconds, (stage.frames_drawn - drawn) / seconds)
        yield f"1080p, {tab.text()}", *(f"{r:.1f}" for r in rates), dropped, stalls.take()


def switching(bench, home, minutes):
    folder, process = home / "frames", psutil.Process()
    with DemoCamera(seed=0) as camera, Recorder(folder, camera) as recorder:
        for frame in itertools.islice(camera, 8):
            recorder.add(frame)
    tabs, switches = itertools.cycle(bench.window.stage.bar.tabs.actions()), 0
    for part in range(1, 6):
        end = time.monotonic() + 60 * minutes / 5
        while time.monotonic() < end:
            for address in (str(folder), DEMO):
                open_source(bench, address)
                next(tabs).trigger()
                keep_measuring(bench, 0.1)
                switches += 1
        handles = process.num_handles() if sys.platform == "win32" else process.num_fds()
        megabytes = process.memory_info().rss >> 20
        yield f"{minutes * part / 5:g}", switches, megabytes, process.num_threads(), handles


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=1, help="of switching sources")
    minutes = parser.parse_args().minutes
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary)
        start_up(home)
        app = QApplication([])
        bench = Bench(app, Places(home / "window.ini", home / "unsaved", home / "log"))
        bench.window.show()
        keep_pauses_short()
        header = ["While measuring", "Camera fps", "Preview fps", "Dropped", "Longest stall (ms)"]
        print_table(header, streaming(bench))
        header = ["Minutes", "Switches", "Memory (MB)", "Threads", "Handles"]
        print_table(header, switching(bench, home, minutes))
        bench.window.close()


if __name__ == "__main__":
    main()
