"""Figures on screen are never taken for those of another camera."""

import threading

import numpy as np
from PySide6.QtCore import Qt

from noisebench.sources import write_image
from tests.app.gui.cameras import FRAMES


def test_a_refusal_leaves_no_earlier_figures_to_read_or_export(user, folder, tmp_path):
    window = user.window
    user.open(folder)
    earlier = user.measure()
    name = user.shelf.current.name
    np.save(tmp_path / "frozen.npy", [FRAMES[0]] * 6)
    user.open(tmp_path / "frozen.npy")
    assert window.panel.title.text() == name
    assert "is of burst" in window.stage.bar.notice.text()

    user.press("F5")
    user.read("identical")
    assert window.steps.progress_text.text() == "Refused"
    assert window.panel.subject.profile is None
    assert not window.commands.export.isEnabled()

    user.press("Alt+4")
    user.click_row(window.inspect_page.profiles, 0)
    user.wait(lambda: window.panel.subject.profile is earlier)
    assert window.steps.progress_text.text() == ""
    assert "identical" not in " ".join(window.findings.messages)


def test_a_reset_or_a_failed_dark_step_keeps_the_profile_in_use(user, webcam):
    user.open(webcam.address)
    user.press("F5")
    user.wait(lambda: user.bench.measuring.provisional)
    user.press("Shift+F5")
    user.wait(lambda: user.shelf.current)
    measured = user.profile
    user.press("F5")
    user.wait(lambda: not user.shelf.current)
    user.press("Ctrl+R")
    assert user.profile is measured

    user.press("Ctrl+D")  # The lens stays open.
    user.qtbot.keyClick(user.window.focusWidget(), Qt.Key.Key_Return)
    user.wait(lambda: "measurement" in user.window.notices.messages)
    assert user.profile is measured
    assert user.window.steps.progress_text.text() != "Refused"


def test_a_preview_keeps_its_profile_until_a_new_run_has_a_result(user, folder, tmp_path):
    stage = user.window.stage
    user.open(folder)
    earlier = user.measure()
    stage.bar.tabs.actions()[stage.pages.index(stage.edges)].trigger()
    np.save(tmp_path / "frozen.npy", [FRAMES[0]] * 6)
    user.open(tmp_path / "frozen.npy")
    user.wait(lambda: stage.edges.preview)

    release = threading.Event()
    user.bench.background.run_job(release.wait, None)  # The run waits behind this.
    user.press("F5")
    user.wait(lambda: not user.shelf.current)
    preview, notice = stage.edges.preview, stage.bar.notice.text()
    release.set()
    assert preview.scene.profile is earlier
    assert "is of burst" in notice

    user.read("identical")
    assert stage.edges.preview is None


def test_a_noiseless_image_gets_rounding_alone_and_says_so(user, tmp_path):
    write_image(tmp_path / "drawing.png", np.repeat(np.uint8([[40, 200]] * 240), 160, axis=1))
    user.open(tmp_path / "drawing.png")
    user.click("Estimate")
    user.read("rounding alone")
    assert user.profile.method == "ideal"
    assert user.window.panel.figures.isVisible()  # And no table of dashes.
