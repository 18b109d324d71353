import logging
import threading

import pytest
from PySide6.QtCore import QEvent, QSettings

from noisebench.sources import write_image
from noisebench_app.gui.control import sources
from noisebench_app.gui.engine import state
from noisebench_app.gui.places import Places
from tests.app.gui.cameras import FRAMES, Webcam
from tests.app.gui.technician import Technician


def _threads():
    """But for the kernels' pool, which lasts as long as the process."""
    return {thread for thread in threading.enumerate() if not thread.name.startswith("bands")}


@pytest.fixture(autouse=True)
def _nothing_left_behind(qtbot, caplog):
    """No thread outlives a test, and no error reaches the log unless the test clears it."""
    before = _threads()
    yield
    errors = [r.getMessage() for r in caplog.get_records("call") if r.levelno >= logging.ERROR]
    assert not errors
    qtbot.waitUntil(lambda: _threads() <= before, timeout=60_000)


@pytest.fixture
def places(tmp_path):
    home = tmp_path / "home"
    return Places(home / "window.ini", home / "unsaved", home / "log" / "noisebench.log")


@pytest.fixture
def start(qapp, qtbot, places, monkeypatch):
    """Opens a window whose settings and data lie in the test's own folder."""
    monkeypatch.setattr(sources, "list_cameras", list)
    for format in (QSettings.Format.NativeFormat, QSettings.Format.IniFormat):  # Qt's own dialogs.
        QSettings.setPath(format, QSettings.Scope.UserScope, str(places.settings.parent))
    users = []

    def start():
        users.append(Technician(qapp, qtbot, places))
        return users[-1]

    yield start
    for user in users:
        user.close()
        user.window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def user(start):
    return start()


@pytest.fixture
def webcam(monkeypatch):
    """A camera at /dev/video9 that can be unplugged. Its runs go on until the test ends them."""
    for limit in ("LEAST_LIVE_FRAMES", "MOST_LIVE_FRAMES"):
        monkeypatch.setattr(f"noisebench.measure.calibrate.{limit}", 10**6)
    webcam, open_source = Webcam(), state.open_source

    def open_with_webcam(address, **options):
        return webcam.open() if address == webcam.address else open_source(address, **options)

    monkeypatch.setattr(state, "open_source", open_with_webcam)
    return webcam


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "burst"
    folder.mkdir()
    for index, frame in enumerate(FRAMES):
        write_image(folder / f"frame{index}.tif", frame)
    return folder
