"""Sources that are bad, incomplete, lost or changed."""

import gc
import weakref

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from noisebench.measure.calibration import Calibration
from noisebench.sources import stream, write_image
from tests.app.gui.cameras import FRAMES, SCENE
from tests.core.sources.test_stream import GRAY, serve
from tests.simulation import SimulatedCamera


def test_a_bad_source_is_explained_and_the_stream_runs_on(user, webcam, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "broken.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(40))
    (tmp_path / "cut.json").write_text('{"format": "noisebench-pro')
    user.open(webcam.address)
    feed = user.bench.sources.feed
    for name, cause in (
        ("missing.avi", "missing.avi"),
        ("empty", "is empty"),
        ("broken.png", "broken.png"),
        ("cut.json", "truncated"),
    ):
        user.drop(tmp_path / name)
        user.read(cause)
    user.drop(tmp_path / "a.png", tmp_path / "b.png")
    user.read("Drop one file")
    user.press("Esc")
    assert "Drop one file" not in user.notices
    frames = feed.frames
    user.wait(lambda: feed.frames > frames)
    assert user.bench.sources.feed is feed


def test_a_frame_that_is_cut_refuses_the_folder(user, folder):
    cut = folder / "frame9.tif"
    cut.write_bytes(cut.read_bytes()[:500])
    user.open(folder)
    user.press("F5")
    user.read("frame9.tif")
    assert not user.shelf.entries


def test_identical_frames_are_refused_in_the_findings(user, tmp_path):
    np.save(tmp_path / "frozen.npy", [FRAMES[0]] * 6)
    user.open(tmp_path / "frozen.npy")
    user.press("F5")
    user.wait(lambda: "identical" in " ".join(user.window.findings.messages))
    assert not user.shelf.entries


def test_a_headerless_mosaic_asks_for_its_layout_then_its_pattern(user, tmp_path):
    frames = SimulatedCamera(bits=12, gain=2, bayer="GRBG").frames(SCENE * (1, 0.5, 0.3), 6)
    np.array(frames).tofile(tmp_path / "dump.raw")
    options = user.window.camera_page.options
    user.drop(tmp_path / "dump.raw")
    user.read("no header")
    assert options.raw[0].hasFocus()
    for field, value in zip(options.raw, (320, 240, "x"), strict=True):
        user.type(field, value)
    user.click("Open with these")
    user.read("whole numbers")
    user.type(options.raw[2], 12, enter=True)
    user.wait(lambda: user.bench.sources.state)
    user.press("F5")
    user.read("Bayer mosaic")
    assert options.bayer.hasFocus()
    user.qtbot.keyClicks(options.bayer, "GR")
    user.click("Open with these")
    user.wait(lambda: user.bench.sources.state and user.bench.sources.state.encoding.bayer)
    profile = user.measure()
    assert (profile.bayer, profile.white_level) == ("GRBG", 4095)
    assert profile.noise[1].slope == pytest.approx(2, rel=0.08)


def test_a_single_image_offers_an_estimate(user, tmp_path):
    write_image(tmp_path / "one.png", FRAMES[0])
    user.open(tmp_path / "one.png")
    user.read("single image")
    user.click("Estimate")
    user.wait(lambda: user.shelf.current)
    assert user.profile.method == "single-image"
    assert user.profile.variance([100] * 3) == pytest.approx([26.1] * 3, rel=0.15)


def test_a_control_shows_asked_beside_actual_and_restarts_the_statistics(user, webcam):
    user.open(webcam.address)
    user.press("F5")
    user.wait(lambda: user.frames_used >= 3)
    assert not webcam.automatic
    user.press("Shift+F5")
    user.wait(lambda: user.shelf.current)
    first = user.profile

    user.press("F5")
    user.wait(lambda: user.frames_used >= 3)
    user.press("Alt+1")
    gain = user.window.camera_page.controls.rows["gain"]
    user.type(gain.asked, 3.6, enter=True)
    user.wait(lambda: gain.actual.text() == "4 ×")
    assert gain.asked.value() == 3.6
    user.wait(lambda: user.frames_used >= 5)
    user.press("Shift+F5")
    user.wait(lambda: len(user.shelf.entries) == 2)
    assert user.shelf.entries[0].profile is first
    assert user.profile.noise[1].slope == pytest.approx(1, rel=0.06)

    notice = user.window.stage.bar.notice
    assert not notice.isVisible()
    user.press("Alt+4")
    user.click_row(user.window.inspect_page.profiles, 0)
    user.wait(lambda: "gain 4 against 1" in notice.text())


def test_an_unplugged_camera_keeps_its_statistics_and_reconnects(user, webcam):
    user.open(webcam.address)
    user.type(user.window.camera_page.controls.rows["gain"].asked, 2, enter=True)
    user.press("F5")
    user.wait(lambda: user.frames_used >= 3)
    webcam.unplug()
    user.read("unplugged")
    before = user.frames_used
    user.click("Reconnect")
    user.read("Plug it in")
    webcam.plugged = True
    user.click("Reconnect")
    user.wait(lambda: user.frames_used > before + 2)
    assert not user.notices
    user.press("Shift+F5")
    user.wait(lambda: user.shelf.current)
    assert user.profile.capture.frames > before + 2
    assert user.profile.noise[1].slope == pytest.approx(0.5, rel=0.06)


def test_a_camera_that_comes_back_in_mid_run_is_locked_again(user, webcam):
    user.open(webcam.address)
    user.press("F5")
    user.wait(lambda: not webcam.automatic)
    webcam.unplug()
    user.read("unplugged")
    webcam.plugged = True
    user.press("F7")
    user.wait(lambda: user.bench.sources.delivering)
    assert not webcam.automatic


def test_a_camera_that_comes_back_changed_ends_the_run_with_what_it_had(user, webcam):
    webcam.gain = 3.0
    user.open(webcam.address)
    user.press("F5")
    user.wait(lambda: user.bench.measuring.provisional)
    webcam.unplug()
    user.read("unplugged")
    webcam.plugged = True
    user.press("F7")
    user.read("other settings")
    assert "unfinished" in user.shelf.current.name
    assert user.profile.capture.settings["gain"] == 3


def test_reopening_a_camera_waits_for_its_release(user, webcam):
    user.open(webcam.address)
    user.open(webcam.address)
    assert (webcam.connections, user.notices) == (1, "")


def test_a_closed_source_and_its_run_are_freed_without_the_garbage_collector(user, webcam, folder):
    gc.collect()
    gc.disable()
    try:
        user.open(webcam.address)
        user.press("F5")
        user.wait(lambda: user.frames_used >= 3)
        bench = user.bench
        used = bench.sources.feed, bench.measuring.job, bench.sources.picture.pixels
        references = [*map(weakref.ref, used)]
        references += [weakref.ref(o) for o in gc.get_objects() if isinstance(o, Calibration)]
        del used
        user.open(folder)
        user.wait(lambda: not any(reference() is not None for reference in references))
    finally:
        gc.enable()


def test_a_stream_password_is_written_nowhere(user, places, monkeypatch, caplog):
    monkeypatch.setattr(stream, "READ_TIMEOUT", 0.5)
    with serve([*GRAY] * 4) as url:
        user.press("Ctrl+U")
        user.answer(url)
        user.read("ended")
        user.bench.background.run(lambda: int(url))
        user.read("unexpected error")
    caplog.clear()
    shown = [label.text() + label.toolTip() for label in user.window.findChildren(QLabel)]
    shown += [user.window.windowTitle(), *(a.text() for a in user.window.recent.actions())]
    user.close()
    written = [path.read_text() for path in (places.settings, places.log)]
    assert "127.0.0.1" in user.window.windowTitle()
    assert "127.0.0.1" in written[1]
    assert "hunter2" not in " ".join(shown + written)


def test_a_name_is_never_read_as_markup(user, webcam):
    user.open(webcam.address)
    user.press("F5")
    user.wait(lambda: user.frames_used >= 3)
    user.open("/dev/video9")
    user.window.notices.post("test", "<b>x")
    labels = [label for label in user.window.findChildren(QLabel) if "<b>" in label.text()]
    assert labels
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in labels)
    for items in (user.window.camera_page.sources, user.window.inspect_page.profiles):
        assert "&lt;b&gt;9" in items.item(items.count() - 1).toolTip()
