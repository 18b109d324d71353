"""The process around the window: its start, and its end."""

import os
import signal
import threading
import time
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from noisebench_app.gui.control.bench import Bench
from noisebench_app.gui.engine.interpreter import keep_pauses_short
from noisebench_app.gui.engine.state import DEMO, Request
from noisebench_app.gui.engine.warmup import warm_up
from noisebench_app.gui.log import log_uncaught_errors
from noisebench_app.gui.places import Places

_EXIT_TIMEOUT_S = 3.0


def launch(source: str | None, **open_options: Any) -> int:
    app = QApplication(["noisebench"])
    app.setApplicationName("Noisebench")
    app.setDesktopFileName("noisebench")
    log_uncaught_errors()
    bench = Bench(app, Places.of_user())
    bench.window.show()
    keep_pauses_short()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, bench.window.close))

    def start() -> None:
        bench.open(Request(source or DEMO, **open_options))
        bench.background.run(warm_up)

    QTimer.singleShot(0, start)
    code = app.exec()
    if not _threads_end():
        # A stalled stream or a compiler cannot be interrupted. Every file is already written.
        os._exit(code)
    return code


def _threads_end() -> bool:
    deadline = time.monotonic() + _EXIT_TIMEOUT_S
    while threading.active_count() > 1 and time.monotonic() < deadline:
        time.sleep(0.01)
    return threading.active_count() == 1
