import csv
import json
import os
import subprocess
import sys
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

import noisebench as nb
from noisebench.sources import write_image
from noisebench.sources.demo import DemoCamera
from tests.simulation import SimulatedCamera, chart_scene

SCENE = chart_scene(320, 240)[0]


def test_calibrate_finds_the_demo_cameras_gain(noisebench):
    result = noisebench(
        "calibrate demo --frames 24 --gain 3 -o demo.json --notes", "[red]x \x1b[2J"
    )
    assert result.code == 0
    assert "Slope" in result.out
    assert "[red]x  [2J" in result.out
    assert "Measuring" in result.err
    camera = DemoCamera()
    camera.set_control("gain", 3)
    for channel in json.loads(noisebench("show demo.json --json").out)["channels"]:
        assert channel["slope"] == pytest.approx(camera.gain, rel=0.03)
        assert channel["gain_dn_per_e"] == pytest.approx(camera.gain, rel=0.03)
        assert channel["dark_noise_dn"] is None


def test_a_fault_is_printed_as_a_finding(noisebench):
    assert "Flicker" in noisebench("calibrate demo --frames 24 --fault flicker").out


def test_a_recording_replays_to_the_same_profile(noisebench):
    noisebench("calibrate demo --frames 8 --record run -o live.json --mode", "960x540 bayer 12-bit")
    noisebench("calibrate run -o replay.json")
    live, replay = nb.Profile.load("live.json"), nb.Profile.load("replay.json")
    assert live.channels == ("R", "Gr", "Gb", "B")
    assert replay.replace(created=live.created) == live


def test_dark_frames_give_the_dark_noise(noisebench):
    camera = SimulatedCamera(bits=12, black=100, read_noise=3, mono=True)
    np.save("lit.npy", camera.frames(SCENE, 12))
    np.save("dark.npy", camera.frames(0 * SCENE, 8))
    assert noisebench("calibrate lit.npy --dark dark.npy -o camera.json").code == 0
    (channel,) = json.loads(noisebench("show camera.json --json").out)["channels"]
    assert channel["dark_noise_dn"] == pytest.approx(np.sqrt(9 + 1 / 12), rel=0.01)
    assert channel["black_level_dn"] == pytest.approx(100, abs=0.05)


def test_a_gain_series_saves_a_profile_for_each(noisebench):
    assert noisebench("calibrate demo --gains 0,6 --frames 8 -o demo.json").code == 0
    low, high = (nb.Profile.load(f"demo-gain{gain}.json").noise[1].slope for gain in (0, 6))
    assert high / low == pytest.approx(10 ** (6 / 20), rel=0.05)


def test_merge_joins_two_exposures(noisebench):
    for exposure in (2, 9):
        noisebench(f"calibrate demo --exposure {exposure} --frames 8 -o {exposure}.json")
    assert noisebench("merge 2.json 9.json -o both.json").code == 0
    short, long, both = (nb.Profile.load(f"{n}.json").noise[1].measured for n in (2, 9, "both"))
    assert both == pytest.approx((short[0], long[1]), rel=0.05)


def test_estimate(noisebench):
    write_image("one.png", SimulatedCamera().capture(chart_scene()[0]))
    assert noisebench("estimate one.png -o one.json").code == 0
    assert nb.Profile.load("one.json").variance([80] * 3) == pytest.approx([21.08] * 3, rel=0.06)


def test_the_real_burst_agrees_with_its_published_patches(noisebench, data):
    assert noisebench("calibrate -o burst.json", data / "chart-burst").code == 0
    patches = nb.Profile.load("burst.json").patches
    with (data / "chart-burst-patches.csv").open() as table:
        truth = list(csv.DictReader(table))
    ratios = [
        channel.variance / float(truth[number - 1][f"tvar_{name}"])
        for number in (2, 3, 5, 8, 10, 14, 15, 17, 20, 21, 22, 23)
        for name, channel in zip("RGB", patches[number - 1].channels, strict=True)
    ]
    assert np.median(ratios) == pytest.approx(1, abs=0.03)
    assert ratios == pytest.approx(np.ones(36), abs=0.2)


def test_the_moving_burst_is_refused(refusal, data):
    assert "mov" in refusal("calibrate -o out.json", data / "moving-burst")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("calibrate nowhere -o out.json", "nowhere"),
        ("calibrate empty -o out.json", "empty"),
        ("calibrate junk.png -o out.json", "junk.png"),
        ("calibrate same.npy -o out.json", "identical"),
        ("calibrate same.npy -o same.npy", "Cannot save a profile as"),
        ("calibrate demo -o junk.png", "camera.json"),
        ("calibrate demo -o nowhere/out.json", "no folder"),
        ("calibrate demo --frames 1 -o out.json", "two"),
        ("calibrate demo --bayer RGB", "RGGB"),
        ("calibrate demo --mode 1x1", "960×540"),
        ("calibrate demo --fault gremlins", "flicker"),
        ("calibrate demo --corners 1,2", "eight"),
        ("calibrate same.npy --gain 2", "needs a camera"),
        ("calibrate demo rtsp://user:secret@localhost/", "localhost"),
    ],
)
def test_bad_input_is_refused_with_its_cause(refusal, command, cause):
    Path("empty").mkdir()
    Path("junk.png").write_text("no picture")
    np.save("same.npy", [SimulatedCamera().capture(SCENE)] * 6)
    message = refusal(command)
    assert cause in message
    assert "secret" not in message


def test_cameras_always_offers_the_demo(noisebench):
    assert "Demo camera" in noisebench("cameras").out


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "noisebench_app", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "calibrate" in result.stdout
    assert "numpy" not in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux runs without a display")
def test_with_no_display_it_measures_the_demo_camera(noisebench, monkeypatch):
    for name in {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & set(os.environ):
        monkeypatch.delenv(name)
    result = noisebench("")
    assert (result.code, "no display" in result.err, "Slope" in result.out) == (0, True, True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux leaves libraries to the system")
def test_a_missing_qt_library_comes_with_the_line_that_installs_it(refusal, monkeypatch):
    def missing(_):
        raise OSError("libEGL.so.1: cannot open shared object file")

    monkeypatch.setattr("noisebench_app.desktop.ctypes.CDLL", missing)
    assert "apt-get install libegl1" in refusal("demo")


@pytest.fixture
def rescued(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    return lambda: [nb.Profile.load(path) for path in tmp_path.glob("noisebench-unsaved-*")]


def test_wrong_dark_frames_do_not_lose_a_live_measurement(noisebench, rescued):
    np.save("small.npy", np.zeros((2, 32, 32), np.uint8))
    result = noisebench("calibrate demo --frames 4 --dark small.npy -o camera.json")
    assert (result.code, Path("camera.json").exists()) == (2, False)
    assert "is kept in" in result.err
    assert [profile.capture.frames for profile in rescued()] == [4]


def test_an_interrupt_keeps_what_was_measured(noisebench, rescued, monkeypatch):
    def until_interrupted(camera, frames=DemoCamera.__iter__):
        yield from islice(frames(camera), 12)
        raise KeyboardInterrupt

    monkeypatch.setattr(DemoCamera, "__iter__", until_interrupted)
    monkeypatch.setattr("noisebench.measure.calibrate._PROGRESS_PERIOD", 0)
    monkeypatch.setattr("noisebench.measure.calibrate._FIRST_PROGRESS", 0)
    assert noisebench("calibrate demo -o camera.json").code == 130
    assert not Path("camera.json").exists()
    (profile,) = rescued()
    assert profile.noise[1].slope == pytest.approx(DemoCamera().gain, rel=0.1)


def test_bayer_none_measures_what_looks_like_a_mosaic_as_mono(noisebench, refusal):
    checkered = np.tile([[1, 0.9], [0.9, 1]], (120, 160))
    np.save("screen.npy", SimulatedCamera().capture(SCENE.mean(axis=2) * checkered))
    assert "none for a mono camera" in refusal("estimate screen.npy")
    assert noisebench("estimate screen.npy --bayer none -o mono.json").code == 0
    assert nb.Profile.load("mono.json").channels == ("Y",)


def test_a_white_level_of_another_depth_is_refused(refusal):
    np.save("shifted.npy", SimulatedCamera(bits=12).capture(SCENE) << 4)
    assert "far above the white level" in refusal("estimate shifted.npy --white-level 4095")
