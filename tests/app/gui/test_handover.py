"""Sensor figures, series, exports and the verdict."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

import noisebench as nb
from noisebench.sources.demo import DemoCamera, camera
from tests.app.gui.cameras import SCENE
from tests.simulation import SimulatedCamera


@pytest.fixture
def demo(user):
    user.click_row(user.window.camera_page.sources, 0)
    user.wait(lambda: user.bench.sources.state)
    return user


def test_capping_the_lens_and_a_flat_field_add_the_sensor_figures(demo):
    demo.measure()
    demo.press("Ctrl+D")
    demo.click("Take dark frames")
    demo.read("dark frames were added")
    demo.press("Ctrl+Shift+L")
    demo.click("Take flat frames")
    demo.read("flat frames were added")
    green = demo.profile.sensor[1]
    assert green.black_level_dn.value == pytest.approx(8, abs=0.1)
    assert green.read_noise_e.value == pytest.approx(camera.READ_NOISE, rel=0.05)
    assert green.prnu.value == pytest.approx(camera.PRNU, rel=0.25)
    demo.wait(lambda: not demo.bench.sources.state.faults)


def test_dark_frames_come_from_a_folder_and_lit_ones_are_refused(user, folder, tmp_path):
    sensor = SimulatedCamera(black=10)
    np.save(tmp_path / "lit.npy", sensor.frames(SCENE, 8))
    (tmp_path / "dark").mkdir()
    for index, frame in enumerate(sensor.frames(0 * SCENE, 6)):
        np.save(tmp_path / "dark" / f"{index}.npy", frame)
    user.open(tmp_path / "lit.npy")
    before = user.measure()
    user.press("Ctrl+Shift+D")
    user.answer(folder)
    user.wait(lambda: "Reading" not in user.notices)
    assert user.notices
    assert user.profile is before
    user.press("Ctrl+Shift+D")
    user.answer(tmp_path / "dark")
    user.read("were added")
    assert user.profile.black_level == pytest.approx(10, abs=0.05)


def test_a_gain_series_overlays_one_profile_for_each_gain(demo, tmp_path):
    demo.press("Ctrl+G")
    demo.answer("twelve")
    demo.read("not a series")
    demo.press("Ctrl+G")
    demo.answer("0 6")
    demo.wait(lambda: len(demo.shelf.entries) == 2 and not demo.bench.measuring.job)
    slopes = [entry.profile.noise[1].slope for entry in demo.shelf.entries]
    assert slopes == pytest.approx([DemoCamera().gain / 2, DemoCamera().gain], rel=0.04)
    assert list(demo.window.panel.subject.overlays.values()) == [demo.shelf.entries[0].profile]
    demo.window.inspect_page.profiles.item(0).setCheckState(Qt.CheckState.Unchecked)
    demo.wait(lambda: not demo.window.panel.subject.overlays)
    demo.press("Ctrl+Shift+A")
    demo.answer(tmp_path)
    demo.read("Saved 2 profiles")
    saved = [nb.Profile.load(path) for path in sorted(tmp_path.glob("*.json"))]
    assert saved == [entry.profile for entry in demo.shelf.entries]


def test_an_exposure_series_merges_into_one_wider_profile(demo):
    demo.press("Ctrl+Shift+G")
    demo.answer("2,5 10")
    demo.wait(lambda: len(demo.shelf.entries) == 3)
    short, long, merged = (entry.profile.noise[1].measured for entry in demo.shelf.entries)
    assert demo.profile.method == "merged"
    assert merged[0] <= short[0] < long[0]
    assert merged[1] >= long[1] > short[1]
    assert demo.bench.sources.state.control("exposure").actual == 10
    assert demo.shelf.current.picture is demo.shelf.entries[1].picture  # The better exposed.


def test_a_fault_of_the_demo_bench_becomes_a_finding(demo):
    next(a for a in demo.window.commands.faults.actions() if a.data() == "flicker").trigger()
    demo.press("F5")
    demo.wait(lambda: demo.window.findings.messages)
    demo.wait(lambda: demo.shelf.current)
    flicker = next(finding for finding in demo.profile.findings if finding.kind == "flicker")
    assert flicker.message in demo.window.findings.messages


def test_labels_a_verdict_and_the_exports(user, folder, tmp_path):
    page = user.window.export_page
    user.open(folder)
    user.press("Alt+5")
    user.type(page.operator, "<b>x")
    user.type(page.serial_number, "A1")
    assert user.measure().labels.serial_number == "A1"

    for slope, outcome in ((0.18, "Fail"), (0.25, "Pass")):
        nb.Profile.linear(slope, 1.08, white_level=255, channels=3).save(tmp_path / "golden.json")
        user.press("F9")
        user.answer(tmp_path / "golden.json")
        user.wait(lambda: user.shelf.current.verdict)
        assert page.outcome.text() == outcome

    user.save("Ctrl+Shift+E", tmp_path / "table.csv")
    user.save("Ctrl+E", tmp_path / "model.yml")
    user.save("Ctrl+P", tmp_path / "report.pdf")
    assert len((tmp_path / "table.csv").read_text().splitlines()) > 24
    assert (tmp_path / "model.yml").read_text().startswith("%YAML")
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")

    # The next unit has the same operator, but not the same serial number.
    user.measure()
    assert (user.profile.labels.operator, user.profile.labels.serial_number) == ("<b>x", "")


def test_a_refused_check_is_not_shown_over_the_next_profile(user, folder, tmp_path):
    user.open(folder)
    user.measure()
    nb.Profile.linear(0.25, 1, white_level=1023, channels=1).save(tmp_path / "golden.json")
    user.press("F9")
    user.answer(tmp_path / "golden.json")
    user.read("golden")
    user.measure()
    assert "golden" not in user.notices
