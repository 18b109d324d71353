"""The main job, from the camera to the files."""

import csv

import numpy as np
import pytest

import noisebench as nb
from noisebench.sources.demo import DemoCamera, scene
from tests.app.gui.technician import LEFT


def test_from_the_camera_to_the_previews_and_back(user, tmp_path):
    window, stage, measuring = user.window, user.window.stage, user.bench.measuring

    user.click_row(window.camera_page.sources, 0)
    user.wait(lambda: user.bench.aiming.chart)
    assert window.windowTitle() == "Demo camera – Noisebench"
    found = user.bench.aiming.chart
    assert np.abs(found.centers - scene.patch_centers(960)).max() < 4

    user.drag(found.corners[0], found.corners[0] + 5)
    placed = user.bench.aiming.placed
    assert placed.corners[0] == pytest.approx(found.corners[0] + 5, abs=2.5)

    assert user.button("Measure").property("role") == "next"
    user.click("Measure")
    user.qtbot.mouseClick(window.steps.measure, LEFT)
    user.wait(lambda: user.button("Resume"))
    user.press("Ctrl+R")
    assert not measuring.job
    assert not user.shelf.entries

    user.click("Measure")
    user.wait(lambda: user.shelf.current)
    profile = user.profile
    assert profile.precision <= 0.01
    assert profile.patches[0].center == pytest.approx(placed.centers[0], abs=0.1)
    assert [c.slope for c in profile.noise] == pytest.approx([DemoCamera().gain] * 3, rel=0.03)
    assert window.panel.subject.profile is profile
    assert user.button("Export…").property("role") == "next"

    user.qtbot.mouseClick(stage.page.canvas, LEFT, pos=user.on_image(*placed.centers[14]))
    assert window.panel.subject.patch_index == 14
    assert window.panel.histogram.isVisible()

    user.press("Ctrl+F")
    user.press("Ctrl+2")
    user.wait(lambda: stage.page.preview)
    edges = stage.current_image()
    for _ in range(5):
        user.press("Ctrl+]")
    assert window.panel.subject.confidence == stage.confidence > 0.99
    user.wait(lambda: stage.page.preview.scene.confidence == stage.confidence)
    assert not np.array_equal(stage.current_image(), edges)

    user.press("Ctrl+3")
    user.wait(lambda: stage.page.preview)
    user.save("Ctrl+Shift+S", tmp_path / "tone.png")
    toned = nb.read_image(tmp_path / "tone.png")
    assert toned.mean() > 1.5 * user.bench.sources.picture.pixels.mean()

    user.click("Export…")
    user.answer(tmp_path / "demo")
    user.read("Saved")
    assert nb.Profile.load(tmp_path / "demo.json") == profile
    assert profile.capture.settings["gain"] == 6

    user.press("Ctrl+W")
    user.wait(lambda: window.panel.subject.profile is None)
    user.press("Ctrl+I")
    user.answer(tmp_path / "demo.json")
    user.wait(lambda: window.panel.subject.profile == profile)


def same_numbers(first, second):
    return first.replace(created=second.created) == second


def test_a_folder_gives_the_profile_that_the_library_gives(user, folder):
    user.press("Ctrl+Shift+O")
    user.answer(folder)
    user.wait(lambda: user.bench.aiming.chart)
    user.press("F8")  # Wherever playing stops, measuring starts from the first frame.
    user.wait(lambda: user.bench.sources.feed.frames > 3)
    with nb.open_source(folder) as source:
        assert same_numbers(user.measure(), nb.calibrate(source))


def test_a_real_burst_agrees_with_its_patch_variances(user, data):
    user.open(data / "chart-burst")
    patches = {patch.number: patch for patch in user.measure().patches}
    with (data / "chart-burst-patches.csv").open() as file:
        truth = {int(row["patch"]): row for row in csv.DictReader(file)}
    ratios = [
        channel.variance / float(truth[number][f"tvar_{name}"])
        for number in (2, 3, 5, 8, 10, 14, 15, 17, 20, 21, 22, 23)
        for name, channel in zip("RGB", patches[number].channels, strict=True)
        if not channel.excluded
    ]
    assert len(ratios) >= 24
    assert np.median(ratios) == pytest.approx(1, abs=0.05)
    assert np.percentile(np.abs(np.log(ratios)), 90) < 0.2


def test_an_emva_set_gives_the_published_gain(user, data):
    user.open(data / "emva-ccd" / "EMVA1288_Data.txt")
    assert user.measure().sensor[0].gain_dn_per_e.value == pytest.approx(0.28077, rel=0.01)


def test_a_pause_leaves_out_its_frames_and_keeps_the_earlier_ones(user, webcam):
    user.open(webcam.address)
    feed = user.bench.sources.feed
    user.click("Measure")
    user.wait(lambda: user.frames_used >= 3)
    user.click("Pause")
    used, shown = user.frames_used, feed.frames
    user.wait(lambda: feed.frames >= shown + 8)
    assert "Paused" in user.window.steps.progress_text.text()
    user.click("Resume")
    user.wait(lambda: user.frames_used >= used + 6)
    user.press("Shift+F5")
    user.wait(lambda: user.shelf.current)
    assert used + 6 <= user.profile.capture.frames <= feed.frames - 7


def test_a_recording_replays_to_the_same_profile(user, webcam, tmp_path):
    user.open(webcam.address)
    user.press("Ctrl+Shift+R")
    user.answer(tmp_path / "run")
    user.wait(lambda: user.frames_used >= 5)
    user.press("Shift+F5")
    user.read("The frames are in")
    live = user.profile
    user.open(tmp_path / "run")
    # Only a live run can be ended too early.
    findings = [finding for finding in live.findings if finding.kind != "few frames"]
    assert same_numbers(user.measure(), live.replace(findings=findings))
