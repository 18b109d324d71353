"""The process around the window: its start, and its end."""

import os
import signal
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from noisebench.image.encoding import Picture
from noisebench_app.gui.control.bench import Bench
from noisebench_app.gui.engine.interpreter import keep_memory_flat, keep_pauses_short
from noisebench_app.gui.engine.state import DEMO, Request
from noisebench_app.gui.engine.warmup import FrameKind, warm_up_measuring, warm_up_previews
from noisebench_app.gui.log import log_uncaught_errors
from noisebench_app.gui.places import Places

_RESTORE_TIMEOUT_S = 15.0  # A read from a stalled camera gives up after 10 s.
_EXIT_TIMEOUT_S = 2.0


def launch(source: str | None, **open_options: Any) -> int:
    keep_memory_flat()
    app = QApplication(["noisebench"])
    app.setApplicationName("Noisebench")
    app.setDesktopFileName("noisebench")
    log_uncaught_errors()
    bench = Bench(app, Places.of_user())
    bench.window.show()
    keep_pauses_short()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, bench.window.close))

    bench.sources.delivered.connect(partial(_warm_up, bench, set()))
    QTimer.singleShot(0, lambda: bench.open(Request(source or DEMO, **open_options)))
    code = app.exec()
    _within(_RESTORE_TIMEOUT_S, lambda: not bench.sources.restoring)
    if not _within(_EXIT_TIMEOUT_S, _workers_ended):
        # A stalled stream or a compiler cannot be interrupted. Every file is already written.
        os._exit(code)
    return code


def _warm_up(bench: Bench, warmed: set[FrameKind], picture: Picture) -> None:
    if (kind := FrameKind.of(picture)) not in warmed:
        warmed.add(kind)
        # As a job, so that the first measurement waits for the compiler instead of dropping frames.
        bench.background.run_job(
            partial(warm_up_measuring, kind),
            lambda sample: bench.background.run(partial(warm_up_previews, *sample)),
        )


def _workers_ended() -> bool:
    return not any(thread.name.startswith("window ") for thread in threading.enumerate())


def _within(seconds: float, condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()
