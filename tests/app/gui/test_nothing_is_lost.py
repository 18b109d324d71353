"""Closing, crashing, errors and saving over things."""

import os
import subprocess
import sys
import threading
import time

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox

from noisebench.measure.calibration import Calibration
from noisebench_app.gui.control.autosave import Autosave
from noisebench_app.gui.log import log_uncaught_errors


def drafts(places):
    return list(places.autosave.glob("*/[!.]*.json"))


def test_an_unsaved_profile_is_offered_until_it_is_saved(start, folder, places, tmp_path):
    user = start()
    user.open(folder)
    user.measure()
    user.press("Alt+5")
    user.type(user.window.export_page.serial_number, "=1+1")
    profile = user.profile
    user.close()

    ignoring = start()
    ignoring.read("1 unsaved measurement")
    ignoring.close()

    user = start()
    user.click("Restore")
    user.wait(lambda: user.shelf.current)
    assert user.profile == profile
    assert user.window.export_page.serial_number.text() == "=1+1"
    user.save("Ctrl+S", tmp_path / "kept.json")
    user.close()
    assert not list(places.autosave.iterdir())


def test_a_second_window_leaves_the_first_ones_autosave_alone(user, folder, places):
    user.open(folder)
    user.measure()
    user.wait(lambda: drafts(places))
    assert Autosave(places.autosave).recover() == []
    assert len(drafts(places)) == 1


def test_closing_in_mid_run_restores_the_camera_and_keeps_the_run(start, webcam, places):
    user = start()
    user.open(webcam.address)
    user.type(user.window.camera_page.controls.rows["gain"].asked, 2, enter=True)
    user.press("F5")
    user.wait(lambda: user.bench.measuring.provisional and drafts(places))
    user.press("Ctrl+Q")
    user.wait(lambda: not webcam.connections)
    assert (webcam.gain, webcam.automatic) == (1, True)

    user = start()
    user.click("Restore")
    user.wait(lambda: user.shelf.current)
    assert [entry.name.split(", ")[-1] for entry in user.shelf.entries] == ["unfinished"]
    assert user.profile.capture.settings["gain"] == 2


def test_a_stalled_camera_holds_up_neither_switching_nor_closing(user, webcam, folder):
    user.open(webcam.address)
    webcam.flowing.clear()
    user.qtbot.wait(200)
    user.open(folder)
    user.close()
    assert webcam.connections == 1
    webcam.flowing.set()
    user.wait(lambda: not webcam.connections)


def test_an_unexpected_error_is_logged_and_keeps_the_run(user, webcam, places, monkeypatch, caplog):
    user.open(webcam.address)
    user.press("F5")
    user.wait(lambda: user.bench.measuring.provisional)
    monkeypatch.setattr(Calibration, "add", lambda *_: 1 / 0)
    user.read("unexpected error")
    caplog.clear()
    assert "ZeroDivisionError" in places.log.read_text()
    assert "unfinished" in user.shelf.current.name


def test_an_error_that_no_one_catches_is_logged_from_any_thread(user, places, monkeypatch, caplog):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)  # Put back afterwards.
    log_uncaught_errors()
    threading.Thread(target=lambda: {}["on a thread"]).start()
    user.read("on a thread")
    QTimer.singleShot(0, lambda: {}["in a slot"])
    user.read("in a slot")
    caplog.clear()
    assert places.log.read_text().count("Traceback") == 2


def test_closing_a_profile_that_was_not_saved_can_be_undone(user, folder, places):
    user.open(folder)
    profile = user.measure()
    user.press("Ctrl+W")
    user.wait(lambda: not drafts(places))
    user.click("Undo")
    user.wait(lambda: drafts(places))
    assert user.profile == profile


def test_if_autosave_fails_closing_asks_first(start, folder, places, monkeypatch):
    places.autosave.parent.mkdir()
    places.autosave.write_text("in the way")
    user = start()
    user.open(folder)
    user.measure()
    user.read("Autosave failed")
    monkeypatch.setattr(QMessageBox, "warning", lambda *_: QMessageBox.StandardButton.Cancel)
    assert not user.window.close()
    monkeypatch.setattr(QMessageBox, "warning", lambda *_: QMessageBox.StandardButton.Discard)
    user.close()


def test_no_save_overwrites_the_source(user, folder, monkeypatch):
    frame = folder / "frame3.tif"
    before = frame.read_bytes()
    user.open(folder)
    user.press("Ctrl+Shift+S")
    user.wait(user.dialog)
    user.dialog().setOption(user.dialog().Option.DontConfirmOverwrite)
    user.answer(frame)
    user.read("belongs to the open source")
    assert frame.read_bytes() == before


_MEASURING_PROCESS = """
import sys
from noisebench_app.gui import launch, run
from noisebench_app.gui.places import Places
from pathlib import Path

home = Path(sys.argv[1])
Places.of_user = lambda: Places(home / "window.ini", home / "unsaved", home / "log")

class Measuring(launch.Bench):
    def open(self, request):
        self.sources.opened.connect(self.measuring.start)
        self.measuring.changed.connect(self.pause)
        super().open(request)

    def pause(self):
        if self.measuring.provisional:
            self.measuring.job.backlog.paused = True

launch.Bench = Measuring
sys.exit(run("demo"))
"""


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_a_run_outlives_its_process(ending, start, places):
    command = [sys.executable, "-c", _MEASURING_PROCESS, places.autosave.parent]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        deadline = time.monotonic() + 180
        while not drafts(places) and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.05)
        getattr(process, ending)()
        errors = process.communicate(timeout=60)[1]
    assert process.returncode == (0 if ending == "terminate" else -9), errors
    user = start()
    user.click("Restore")
    user.wait(lambda: user.shelf.current)
    assert user.profile.capture.source == "Demo camera"
