"""The process around the window: its start, and its end."""

import gc
import os
import signal
import sys
import threading
import time
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from noisebench import __version__
from noisebench_app.gui.control.bench import Bench
from noisebench_app.gui.engine.state import DEMO, Request
from noisebench_app.gui.engine.warmup import warm_up
from noisebench_app.gui.log import log_uncaught_errors
from noisebench_app.gui.places import Places

_SWITCH_INTERVAL_S = 0.0005
_EXIT_TIMEOUT_S = 3.0


def launch(source: str | None, **open_options: Any) -> int:
    # Painting crosses between Qt and Python hundreds of times. Each crossing may wait this long
    # for a busy thread, and the default is 5 ms.
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    app = QApplication(["noisebench"], applicationName="Noisebench", applicationVersion=__version__)
    app.setDesktopFileName("noisebench")
    log_uncaught_errors()
    bench = Bench(app, Places.of_user())
    bench.window.show()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, bench.window.close))

    def start() -> None:
        request = Request(source or DEMO, **open_options)
        bench.open(request)
        bench.sources.find_cameras()
        # Without the freeze, each full garbage collection would stall the window to walk numba.
        bench.background.run(warm_up, lambda _: gc.freeze())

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
