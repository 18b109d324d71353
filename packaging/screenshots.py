"""Make the manual's screenshots again, from the demo camera: python packaging/screenshots.py"""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from noisebench_app.gui import theme
from noisebench_app.gui.control.bench import Bench
from noisebench_app.gui.engine.state import DEMO, Request
from noisebench_app.gui.places import Places

IMAGES = Path(__file__).parents[1] / "docs" / "images"
FAULTS = ("flicker", "repeated frames")
RED_PATCH = 14


def run_until(condition: Callable[[], object]) -> None:
    loop, timer = QEventLoop(), QTimer(interval=20)
    timer.timeout.connect(lambda: loop.quit() if condition() else None)
    timer.start()
    loop.exec()
    timer.stop()


def shoot(bench: Bench, page: int, name: str) -> None:
    stage = bench.window.stage
    stage.bar.tabs.actions()[page].trigger()
    run_until(lambda: stage.page.preview)
    settled = time.monotonic() + 3  # Rates and running averages.
    run_until(lambda: time.monotonic() > settled)
    if not bench.window.grab().save(str(IMAGES / name)):
        raise SystemExit(f"Cannot write {IMAGES / name}.")


def main() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"  # The same picture on any desktop.
    IMAGES.mkdir(exist_ok=True)
    app = QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        bench = Bench(app, Places(home / "window.ini", home / "unsaved", home / "log"))
        theme.apply(app, "dark")
        window = bench.window
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.resize(1366, 768)
        window.show()
        bench.open(Request(DEMO))
        run_until(lambda: bench.aiming.chart)
        for fault in FAULTS:
            bench.sources.switch_fault(fault, True)
        window.commands.measure.trigger()
        run_until(lambda: not bench.measuring.job)
        for fault in FAULTS:
            bench.sources.switch_fault(fault, False)
        window.stage.select_patch(RED_PATCH)
        window.panel.select_patch(RED_PATCH)
        shoot(bench, 0, "window.png")
        window.steps.select("Camera")
        window.panel.plots.setCurrentWidget(window.panel.allowance)
        shoot(bench, 1, "edges.png")
        window.steps.select("Export")
        window.panel.plots.setCurrentWidget(window.panel.snr)
        window.panel.details.setCurrentWidget(window.panel.figures)
        shoot(bench, 2, "tone.png")
        window.close()


if __name__ == "__main__":
    main()
