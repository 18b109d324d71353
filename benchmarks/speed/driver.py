"""Works the real window from a script, and watches its event loop.

A script is a generator that takes a `Driver` and yields what it waits for. This module loads
nothing that the window would load later, so that first use costs what it costs a user.
"""

import os
import time
import traceback
from unittest import mock

from PySide6.QtCore import Qt, QTimer

from benchmarks.speed.timing import in_fresh_process
from noisebench_app import desktop
from noisebench_app.gui import launch
from noisebench_app.gui.engine.state import Request
from noisebench_app.gui.places import Places

SIZE = 1920, 1080
PREVIEWS = {  # The page, and the edge method.
    "Live": ("Live", None),
    "`pixel` edges": ("Edges", "pixel"),
    "`contour` edges": ("Edges", "contour"),
    "`paper` edges": ("Edges", "paper"),
    "Tone": ("Tone", None),
}

_BEAT_MS = 4
_PATIENCE_S = 180


def choose_platform():
    """Qt's name for where the windows of this process's children will be."""
    if not desktop.has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    return os.environ.get("QT_QPA_PLATFORM", "desktop")


def in_window_process(work, *arguments, **environment):
    """`in_fresh_process`, with the limit that the `noisebench` command sets before NumPy loads."""
    threads = os.environ.get("OPENBLAS_NUM_THREADS", "1")
    return in_fresh_process(work, *arguments, OPENBLAS_NUM_THREADS=threads, **environment)


def drive(home, script, source=None):
    """Launch the application as its command does, with its own files in `home`."""
    build, drivers = launch.Bench, []

    def build_and_drive(*arguments):
        drivers.append(Driver(build(*arguments), script))
        return drivers[0].bench

    places = Places(home / "window.ini", home / "unsaved", home / "noisebench.log")
    with (
        mock.patch.object(Places, "of_user", return_value=places),
        mock.patch.object(launch, "Bench", build_and_drive),
    ):
        launch.launch(source)
    if places.log.exists() and (errors := places.log.read_text()):
        raise SystemExit(f"The window logged:\n{errors}")


class Driver:
    def __init__(self, bench, script):
        self.bench, self.window, self.stage = bench, bench.window, bench.window.stage
        self.window.setWindowState(Qt.WindowState.WindowNoState)
        self.window.resize(*SIZE)
        self._script, self._awaited = script(self), lambda: True
        self._longest, self._last_beat, self._since = 0.0, None, time.perf_counter()
        self._timer = QTimer(interval=_BEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._beat)
        self._timer.start()

    def longest_stall(self):
        """Seconds that the event loop took to come round, at worst, since the last call."""
        longest, self._longest = self._longest, 0.0
        return longest

    def wait(self, seconds):
        end = time.perf_counter() + seconds
        yield lambda: time.perf_counter() >= end

    def open(self, address):
        sources, before = self.bench.sources, self.bench.sources.feed
        self.bench.open(Request(address))
        yield lambda: sources.feed not in (None, before)

    def show(self, preview):
        """Turn to a preview, and wait for its first picture."""
        title, method = PREVIEWS[preview]
        if method:
            self.stage.edges.method.setCurrentIndex(self.stage.edges.method.findData(method))
        next(tab for tab in self.stage.bar.tabs.actions() if tab.text() == title).trigger()
        page = self.stage.page
        yield lambda: page.preview and (not method or page.preview.settings.method == method)

    def measure(self, seconds=_PATIENCE_S):
        """One measurement, finished by hand after `seconds` of frames. Returns those dropped."""
        measuring, commands = self.bench.measuring, self.window.commands
        if len(self.bench.shelf.entries) > 1:  # Profiles that pile up would look like a leak.
            commands.remove.trigger()
            self.window.notices.dismiss("removed")
        yield commands.measure.isEnabled
        before = measuring.result
        commands.measure.trigger()
        job = measuring.job
        assert job, "the measurement did not start"
        yield lambda: not measuring.job or measuring.snapshot
        end = time.perf_counter() + seconds
        yield lambda: not measuring.job or time.perf_counter() > end
        commands.finish.trigger()
        yield lambda: not measuring.job
        assert measuring.result is not before, f"there is no profile: {measuring.refusal}"
        return job.backlog.dropped

    def move_slider(self, steps):
        """Returns the seconds until a picture at the new confidence has been painted."""
        page, slider, painted = self.stage.page, self.stage.confidence_bar.slider, []

        def paint_if_new():
            if not painted and page.preview.scene.confidence == self.stage.confidence:
                page.canvas.repaint()
                painted.append(time.perf_counter())

        page.drawn.connect(paint_if_new)
        start = time.perf_counter()
        slider.setValue(slider.value() + steps)
        yield lambda: painted
        page.drawn.disconnect(paint_if_new)
        return painted[0] - start

    def _beat(self):
        now = time.perf_counter()
        self._longest = max(self._longest, now - (self._last_beat or now))
        self._last_beat = now
        try:
            if self._awaited():
                self._awaited, self._since = next(self._script), now
            elif now > self._since + _PATIENCE_S:
                self._script.throw(TimeoutError())
        except StopIteration:
            self._timer.stop()
            self.window.close()
        except Exception:  # The application would log it, and carry on for ever.
            traceback.print_exc()
            print("The window says:", *self.window.notices.messages.values(), flush=True)
            os._exit(1)
