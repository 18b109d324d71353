import sys
from pathlib import Path

import numpy as np
import pytest

import noisebench as nb
from noisebench.sources import write_image, write_video
from tests.simulation import SimulatedCamera, chart_scene

PROFILE = nb.Profile.linear(0.25, 1.08, white_level=255, channels=3)
FRAMES = SimulatedCamera().frames(chart_scene(400, 300)[0], 3)


@pytest.fixture(autouse=True)
def inputs(noisebench):
    PROFILE.save("camera.json")
    Path("parts").mkdir()
    for name, frame in zip(("a.png", "b.png", "b.tif"), FRAMES, strict=True):
        write_image(f"parts/{name}", frame)


def test_edges_writes_what_the_library_finds(noisebench):
    command = "edges parts/a.png --profile camera.json --confidence 99.9% --method pixel -o e.png"
    assert noisebench(command).code == 0
    mask = nb.detect_edges(FRAMES[0], PROFILE, confidence=0.999, method="pixel").mask
    assert np.array_equal(nb.read_image("e.png"), mask * 255)


@pytest.mark.parametrize(
    ("options", "curve", "dtype"),
    [
        ("", nb.Gamma(3), "uint8"),
        ("--log 50 --depth 16", nb.Log(50), "uint16"),
        ("--hill 0.2,2 --depth float", nb.Hill(0.2, 2), "float32"),
    ],
)
def test_tonemap_writes_what_the_library_maps(noisebench, options, curve, dtype):
    assert noisebench(f"tonemap parts/a.png --profile camera.json {options} -o t.tif").code == 0
    assert np.array_equal(
        nb.read_image("t.tif"), nb.tone_map(FRAMES[0], PROFILE, curve, dtype=dtype)
    )


def test_with_no_profile_the_noise_is_estimated(noisebench):
    assert noisebench("edges parts/a.png -o e.png").code == 0
    assert np.array_equal(
        nb.read_image("e.png") > 0, nb.detect_edges(FRAMES[0], nb.estimate(FRAMES[0])).mask
    )


def test_a_folder_gives_a_file_for_each_image(noisebench):
    result = noisebench("tonemap parts --profile camera.json -o toned")
    assert (result.code, "3 done" in result.err) == (0, True)
    assert sorted(path.name for path in Path("toned").iterdir()) == [
        "a.png",
        "b.png.png",
        "b.tif.png",
    ]
    assert np.array_equal(
        nb.read_image("toned/b.tif.png"), nb.tone_map(FRAMES[2], PROFILE, nb.Gamma(3))
    )


@pytest.mark.parametrize("output", ["maps", "maps.mkv"])
def test_a_video_gives_a_folder_or_a_video(noisebench, output):
    write_video("clip.mkv", FRAMES, rate=10)
    assert noisebench("edges clip.mkv --profile camera.json -o", output).code == 0
    with nb.open_source(output) as maps:
        for written, frame in zip(maps, FRAMES, strict=True):
            assert np.array_equal(written > 0, nb.detect_edges(frame, PROFILE).mask)


def test_an_exr_with_nan_becomes_a_picture(noisebench, data):
    assert noisebench("tonemap -o t.png", data / "exr/BrightRingsNanInf.exr").code == 0
    assert nb.read_image("t.png").max() == 65535


def test_a_drawing_has_no_noise_to_estimate_but_still_has_edges(noisebench):
    write_image("drawing.png", np.pad(np.full((60, 60), 90, np.uint8), 50, constant_values=80))
    assert "no noise" in noisebench("edges drawing.png -o e.png").err
    assert np.count_nonzero(nb.read_image("e.png")) == pytest.approx(240, abs=8)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("edges parts/a.png -o parts/../parts/a.png", "also an input"),
        ("edges parts -o parts", "holds an input"),
        ("edges parts/a.png -o parts", "holds an input"),
        ("edges parts -o one.png", "folder"),
        ("edges parts/a.png -o e.xyz", ".png"),
        ("edges parts/a.png --confidence 99 -o e.png", "0.99"),
        ("edges missing.png -o e.png", "missing.png"),
        ("tonemap parts/a.png --gamma 0 -o t.png", "amma"),
        ("tonemap parts/a.png --depth 16 -o t.jpg", "cannot hold"),
        ("tonemap parts/a.png --profile camera.json --white-level 100 -o t.png", "100"),
    ],
)
def test_bad_input_is_refused_with_its_cause(refusal, command, cause):
    assert cause in refusal(command)


def test_one_bad_file_in_a_batch_is_named_and_leaves_no_output(refusal):
    write_image("parts/z.png", FRAMES[0][..., 0])
    assert "z.png" in refusal("edges parts --profile camera.json -o maps")


@pytest.mark.parametrize(
    "command",
    [
        "tonemap clip --profile camera.json -o clip/only.mkv",
        "edges ~/parts/a.png --profile camera.json -o parts/a.png",
        "edges clip/only.mkv --dark parts -o parts/a.png",
        "tonemap parts --prior clean/a.png -o clean",
    ],
)
def test_no_route_overwrites_an_input(refusal, monkeypatch, tmp_path, command):
    for home in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(home, str(tmp_path))
    for folder in ("clip", "clean"):
        Path(folder).mkdir()
    write_video("clip/only.mkv", FRAMES, rate=30)
    write_image("clean/a.png", FRAMES[0])
    assert "an input" in refusal(command)


def test_a_recordings_frames_keep_their_pattern_and_levels(noisebench):
    noisebench("calibrate demo --frames 2 --record run --mode", "960x540 bayer 12-bit")
    assert noisebench("tonemap run -o toned").code == 0
    assert nb.read_image("toned/frame_000001.png").shape == (540, 960, 3)
    profile = nb.estimate("run/frame_000002.tif")
    assert (profile.bayer, profile.black_level) == ("RGGB", 128)


def test_an_address_in_a_files_place_keeps_its_password(refusal):
    assert "hunter2" not in refusal("edges parts -o out --profile http://me:hunter2@127.0.0.1/p")


def test_a_blank_first_frame_does_not_set_a_videos_noise(noisebench):
    write_video("titled.mkv", [np.full_like(FRAMES[0], (16, 16, 80)), *FRAMES], rate=30)
    assert noisebench("edges titled.mkv --method pixel -o out").code == 0
    assert np.mean(nb.read_image("out/titled_000002.png") > 0) < 0.1


@pytest.mark.parametrize("command", ["edges {} -o e.png", "edges parts -o {}"])
def test_a_name_that_is_too_long_is_refused(refusal, command):
    assert "x" * 300 in refusal(command.format("x" * 300), "--profile", "camera.json")


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_broken_link_in_a_batch_is_not_blamed_on_the_output(refusal):
    Path("parts/c.png").symlink_to("gone.png")
    assert "c.png does not exist" in refusal("edges parts --profile camera.json -o maps")
