import subprocess
import sys
import threading

import numpy as np
import pytest
from PySide6.QtCore import QObject, QSettings, Qt

from noisebench.sources import read_image
from noisebench_app.gui.stage.tiles import Region
from noisebench_app.gui.stage.worker import LatestWorker


def gray(level):
    return np.full((30, 40, 3), level, np.uint8)


def test_importing_the_stage_leaves_the_compiler_alone():
    check = "import sys, noisebench_app.gui.stage; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_freeze_holds_the_frame_and_thaw_shows_the_latest(bench):
    bench.show(gray(50))
    bench.shortcut(Qt.Key.Key_F)
    bench.show(gray(90), gray(130))
    assert bench.color(20, 15) == [50] * 3
    bench.shortcut(Qt.Key.Key_F)
    assert bench.color(20, 15) == [130] * 3
    assert bench.stage.frames_drawn == 2


def test_a_frame_of_another_size_ends_a_freeze(bench):
    bench.show(gray(50))
    bench.shortcut(Qt.Key.Key_F)
    bench.show(np.full((8, 8), 70, np.uint8))
    assert bench.color(4, 4) == [70] * 3


def test_clear_shows_its_message_and_no_late_frame(bench):
    assert "No source" in bench.message
    bench.show(gray(50))
    bench.stage.bar.brighten.trigger()
    bench.stage.clear("Opening <b>camera</b>")
    bench.settle()
    assert "Opening <b>camera</b>" in bench.message
    assert bench.stage.current_image() is None


def test_a_notice_is_plain_text(bench):
    bench.stage.set_notice("<b>gain</b> differs")
    notice = bench.stage.bar.notice
    assert notice.isVisible()
    assert notice.textFormat() == Qt.TextFormat.PlainText
    bench.stage.set_notice("")
    assert not notice.isVisible()


def test_a_preview_is_saved_at_full_size_or_the_cause_is_given(bench, qtbot, tmp_path):
    with qtbot.waitSignal(bench.stage.failed):
        bench.stage.save_preview(tmp_path / "early.png")
    frame = np.random.default_rng(0).integers(0, 256, (700, 900, 3), np.uint8)
    bench.show(frame)
    with qtbot.waitSignal(bench.stage.failed, timeout=20_000) as failure:
        bench.stage.save_preview(tmp_path / "missing" / "live.png")
    assert "missing" in failure.args[0]
    bench.stage.save_preview(tmp_path / "live.png")
    bench.stage.shutdown()
    np.testing.assert_array_equal(read_image(tmp_path / "live.png"), frame)


def test_the_slider_spans_one_nine_to_six(bench, qtbot):
    bar, told = bench.stage.confidence_bar, bench.record(bench.stage.confidence_changed)
    qtbot.keyClick(bar.slider, Qt.Key.Key_PageUp)
    assert "1 false edge in 1,000 flat pixels" in bar.meaning.text()
    qtbot.keyClick(bar.slider, Qt.Key.Key_Home)
    qtbot.keyClick(bar.slider, Qt.Key.Key_End)
    assert told == [0.999, 0.9, 0.999999]


def test_controls_are_remembered_and_nonsense_is_ignored(bench, tmp_path):
    stage, path = bench.stage, str(tmp_path / "state.ini")
    settings = QSettings(path, QSettings.Format.IniFormat)
    stage.confidence_bar.slider.setValue(12)
    stage.edges.compare.setChecked(True)
    stage.save_state(settings)
    settings.setValue("stage/edge_method", 7)
    settings.setValue("stage/tone_curve", "steep")
    stage.confidence_bar.slider.setValue(0)
    stage.edges.compare.setChecked(False)
    stage.restore_state(settings)
    assert stage.confidence == 0.999
    assert stage.edges.compare.isChecked()
    assert (stage.edges.method.currentText(), stage.tone.curve.currentText()) == (
        "Contour",
        "Gamma",
    )


def test_shutdown_in_mid_stream_leaves_no_thread(bench):
    before = set(threading.enumerate())
    bench.show(gray(50))
    bench.hover(5, 5)
    bench.stage.bar.brighten.trigger()
    bench.stage.shutdown()
    bench.show(gray(60))
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize(("cancel", "expected"), [(False, "last"), (True, None)])
def test_a_busy_worker_skips_to_the_latest_job(qtbot, cancel, expected):
    owner, started, release, ran, done = QObject(), threading.Event(), threading.Event(), [], [None]
    worker = LatestWorker("test", owner)
    worker.done.connect(done.append)
    worker.submit(lambda: started.set() or release.wait())
    started.wait()
    worker.submit(lambda: ran.append("skipped"))
    worker.submit(lambda: "last")
    if cancel:
        worker.cancel()
    release.set()
    qtbot.waitUntil(lambda: worker.idle)
    worker.stop()
    assert (ran, done[-1]) == ([], expected)


@pytest.mark.parametrize("scale", [0.07, 0.36, 0.5, 0.93, 1.0])
def test_a_single_pixel_survives_any_reduction_as_one_pixel(scale):
    for x, y in [(0, 0), (100, 70), (37, 41)]:
        mask = np.zeros((71, 101), np.uint8)
        mask[y, x] = 1
        (position,) = np.argwhere(Region(0, 0, 101, 71, scale).maximum(mask))
        assert position == pytest.approx(np.multiply((y, x), scale), abs=1.5)


def test_an_unexpected_fault_is_shown_in_place_and_logged_once(bench, qtbot, monkeypatch):
    monkeypatch.setattr(Region, "mean", lambda *_: 1 / 0)
    with qtbot.captureExceptions() as logged:
        bench.show(gray(1))
        bench.show(gray(2))
    assert "cannot be shown" in bench.message
    assert len(logged) == 1
    monkeypatch.undo()
    bench.show(gray(3))
    assert bench.color(20, 15) == [3] * 3
