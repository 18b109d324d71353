"""The PDF report of a calibration."""

import multiprocessing
import sys
import threading
from concurrent.futures import ProcessPoolExecutor

from noisebench.chart.layout import Chart
from noisebench.errors import NoisebenchError
from noisebench.export.verdict import Verdict
from noisebench.files import StrPath, replacing
from noisebench.image.encoding import Picture
from noisebench.model.profile import Profile
from noisebench_app import desktop


def write_report(
    profile: Profile,
    path: StrPath,
    *,
    picture: Picture | None = None,
    chart: Chart | None = None,
    verdict: Verdict | None = None,
) -> None:
    """Write the report, with or without a display.

    `picture` is a frame to show, with `chart` outlined on it; `verdict` comes from a check.
    Plots can be drawn only on a main thread, so any other thread uses a child process.
    """
    if threading.current_thread() is threading.main_thread():
        content = _render(profile, picture, chart, verdict)
    else:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
            content = child.submit(_render, profile, picture, chart, verdict).result()
    # QPdfWriter says nothing of a full disk, so the file is written here.
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def _render(
    profile: Profile, picture: Picture | None, chart: Chart | None, verdict: Verdict | None
) -> bytes:
    desktop.require_libraries("offscreen")
    from PySide6.QtGui import QFontDatabase
    from PySide6.QtWidgets import QApplication

    from noisebench_app.report.document import render

    if not QApplication.instance():
        # Elsewhere the offscreen platform has no fonts, and the native one needs no display.
        QApplication(["noisebench", *(["-platform", "offscreen"] * (sys.platform == "linux"))])
    if not QFontDatabase.families():
        raise NoisebenchError(f"This computer has no fonts for a report.\n{desktop.INSTALL_ADVICE}")
    return render(profile, picture, chart, verdict)
