import cv2
import numpy as np
import pytest
import skimage.data

import noisebench as nb
from tests.simulation import SimulatedCamera, chart_scene


def photograph(name):
    image = getattr(skimage.data, name)()[:320, :480].astype(np.float32) / 255
    return 0.02 + 0.85 * cv2.GaussianBlur(image, (0, 0), 0.7)


def relative_errors(profile, image, truth):
    levels = profile.gray(np.linspace(*np.quantile(image, (0.05, 0.95)), 15))
    return profile.variance(levels) / truth(levels) - 1


def jpeg(image, quality):
    return cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 1)


@pytest.mark.parametrize(
    "options",
    [
        {"mono": True, "gain": 0.03},
        {"mono": True, "gain": 2},
        {"mono": True, "gain": 0.5, "bits": 12, "shift": 4, "black": 100},
        {"gain": 4, "bits": 16, "read_noise": 15},
        {"gain": 0.3, "bayer": "GRBG"},
    ],
    ids=str,
)
def test_textured_photographs_are_within_three_percent(options):
    errors = []
    for seed, name in enumerate(("chelsea", "coffee", "astronaut", "rocket")):
        camera = SimulatedCamera(seed=seed, **options)
        image = camera.capture(photograph(name))
        profile = nb.estimate(image, bayer=camera.bayer)
        assert profile.is_linear
        assert not profile.findings
        errors.append(relative_errors(profile, image, camera.variance))
    assert np.abs(errors).mean() < 0.03


def test_an_image_that_is_all_texture_is_read_from_under_it():
    camera = SimulatedCamera(gain=0.1)
    image = camera.capture(photograph("gravel"))
    assert np.abs(relative_errors(nb.estimate(image), image, camera.variance)).mean() < 0.05


def test_intervals_hold_the_truth():
    scene, held = photograph("coins"), []
    for seed in range(20):
        camera = SimulatedCamera(seed=seed)
        profile, levels = nb.estimate(camera.capture(scene)), np.array([50, 100, 160])
        miss = np.abs(profile.variance(levels) - camera.variance(levels))
        held.append(miss < 1.96 * profile.variance_error(levels))
        assert profile.precision < 0.1
    assert np.mean(held) >= 0.85


def test_noise_that_does_not_depend_on_the_level():
    noisy = 200 * photograph("camera") + np.random.default_rng(0).normal(30, 5, (320, 480))
    profile = nb.estimate(noisy.round().astype(np.uint8))
    assert profile.variance([50, 120, 190]) == pytest.approx(25, rel=0.03)


@pytest.mark.parametrize("bayer", [None, "RGGB"])
def test_channels_of_different_gains_keep_their_own_lines(bayer):
    camera = SimulatedCamera(bits=12, gain=1, bayer=bayer)
    image = camera.capture(0.45 * chart_scene()[0])
    (image[::2, ::2] if bayer else image[..., 0])[:] *= 2
    slopes = [channel.slope for channel in nb.estimate(image, bayer=bayer).noise]
    assert slopes == pytest.approx([2, 1, 1, 1][: len(slopes)], rel=0.06)


def test_unequal_greens_are_not_noise():
    camera = SimulatedCamera(bits=14, gain=0.5, bayer="BGGR")
    light = np.tile(np.linspace(0.05, 0.8, 480), (320, 1))
    light[::2, 1::2] *= 1.02
    image = camera.capture(light)
    profile = nb.estimate(image, bayer="BGGR")
    assert np.abs(relative_errors(profile, image, camera.variance)).max() < 0.04


@pytest.mark.parametrize("declared", [200, None])
def test_the_pattern_of_gains_is_left_out_of_the_temporal_variance(declared):
    camera = SimulatedCamera(bits=12, gain=0.5, black=200, prnu=0.01, mono=True)
    image = camera.capture(chart_scene(960, 720)[0])
    profile = nb.estimate(image, black_level=declared)
    assert np.abs(relative_errors(profile, image, camera.variance)).mean() < 0.05
    assert profile.spatial.channels[0].prnu == pytest.approx(0.01, rel=0.15)


def test_a_tone_curve_gives_a_curve():
    camera = SimulatedCamera(gamma=2.2, gain=0.2)
    image = camera.capture(0.05 + photograph("astronaut") ** 2)
    profile = nb.estimate(image)
    assert not profile.is_linear
    assert np.abs(relative_errors(profile, image, camera.variance)).mean() < 0.04


@pytest.mark.parametrize("seed", range(4))
def test_clipping_at_black_and_white_does_not_bend_the_line(seed):
    light = np.tile(np.linspace(-5, 280, 480), (320, 1))
    noisy = np.random.default_rng(seed).normal(light, 8).round().clip(0, 255).astype(np.uint8)
    assert nb.estimate(noisy).variance([3, 128, 250]) == pytest.approx(64, rel=0.04)


def test_hot_pixels_and_a_drawn_border_are_not_noise():
    camera = SimulatedCamera(mono=True)
    image = camera.capture(photograph("coffee"))
    levels = image.copy()
    image[np.random.default_rng(0).random(image.shape) < 0.001] = 250
    profile = nb.estimate(np.pad(image, 60, constant_values=114))
    assert np.abs(relative_errors(profile, levels, camera.variance)).mean() < 0.04


@pytest.mark.parametrize("compressed", [False, True])
def test_correlated_noise_is_stepped_over(compressed):
    camera, (scene, _) = SimulatedCamera(demosaic=not compressed, gain=0.4), chart_scene()
    frames = [jpeg(f, 90) if compressed else f for f in camera.frames(scene, 2)]
    profile, greens = nb.estimate(frames[0]), np.array(frames, float)[..., 1]
    expected = profile.variance(np.mean(frames, axis=0))[..., 1].mean()
    assert expected == pytest.approx(greens.var(axis=0, ddof=1).mean(), rel=0.12)
    assert [finding.kind for finding in profile.findings] == ["correlated noise"]
    assert profile.correlation.neighbors > 0.1
    assert profile.spatial.pooling[0].gains[1] > 1.2


def test_false_edges_on_a_demosaiced_image_are_near_the_promise():
    image = SimulatedCamera(demosaic=True).capture(chart_scene()[0])
    edges = nb.detect_edges(image, nb.estimate(image), method="pixel")
    assert 0.004 < edges.significant[4:60, 4:-4].mean() < 0.02


def test_float_data_with_nan_and_infinity():
    light = np.tile(np.geomspace(0.01, 20, 480), (320, 1))
    image = np.random.default_rng(0).normal(light, np.sqrt(1e-4 * light)).astype(np.float32)
    image[::50, ::70], image[7, 7] = np.nan, np.inf
    assert nb.estimate(image).variance([0.05, 1, 10]) == pytest.approx([5e-6, 1e-4, 1e-3], rel=0.05)


def test_a_path_gives_the_same_profile_and_it_can_be_saved(tmp_path):
    image = SimulatedCamera(mono=True).capture(photograph("chelsea"))
    cv2.imwrite(str(tmp_path / "cat.png"), image)
    profile = nb.estimate(tmp_path / "cat.png")
    assert (profile.noise, profile.capture.source) == (nb.estimate(image).noise, "cat.png")
    assert profile.sensor[0].gain_dn_per_e is None
    profile.save(tmp_path / "cat.json")
    assert nb.Profile.load(tmp_path / "cat.json") == profile


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (np.full((100, 100), 90, np.uint8), "no noise"),
        ((255 * chart_scene()[0]).astype(np.uint8), "no noise"),
        (np.linspace(20, 200, 40_000).reshape(200, 200).astype(np.uint8), "no noise"),
        (np.full((100, 100, 3), 255, np.uint8), "clipped"),
        (np.random.default_rng(0).integers(0, 256, (200, 200), np.uint8), "too little flat area"),
        (skimage.data.gravel(), "too little flat area"),
        (skimage.data.grass(), "too little flat area"),
        (np.zeros((12, 300), np.uint8), "at least 32×32"),
        (np.full((64, 64), np.nan), "NaN"),
        (SimulatedCamera(bayer="RGGB").capture(chart_scene()[0] * (0.5, 1, 0.4)), "bayer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_their_cause(image, cause):
    with pytest.raises(nb.NoisebenchError, match=cause):
        nb.estimate(image)


def test_an_unknown_method_is_refused():
    with pytest.raises(nb.NoisebenchError, match="auto, paper"):
        nb.estimate(np.zeros((64, 64)), method="best")


def test_a_real_raw_frame_agrees_with_its_burst(data):
    with nb.open_source(data / "dng-burst") as source:
        greens = np.array(list(source), float)[:, 1::2, ::2]
    profile = nb.estimate(data / "dng-burst" / "frame_003.dng")
    mean, variance = greens.mean(axis=0), greens.var(axis=0, ddof=1)
    for low in (75, 85, 100):
        chosen = (mean > low) & (mean < low + 8)
        expected = profile.variance(profile.gray(mean[chosen].mean()))
        assert expected == pytest.approx(variance[chosen].mean(), rel=0.05)


def test_a_real_processed_frame_is_near_its_patches(data):
    profile = nb.estimate(min((data / "chart-burst").iterdir()))
    grays = np.loadtxt(data / "chart-burst-patches.csv", delimiter=",", skiprows=1)[20:23]
    assert not profile.is_linear
    assert np.abs(np.log(profile.variance(grays[:, 4:7]) / grays[:, 7:10])).max() < np.log(1.6)


@pytest.mark.parametrize("name", ["exr/Desk.exr", "exr/Garden.exr", "charts/oycq_iphone_bush.jpg"])
def test_ordinary_files_get_a_profile(data, name):
    profile, image = nb.estimate(data / name), nb.read_image(data / name)
    level = np.median(image)
    assert 0 < np.sqrt(profile.variance(profile.gray(level))).max() < 0.3 * level


def test_intervals_hold_the_truth_on_deep_mosaics():
    held, levels = [], np.array([[600], [1200], [2400]]) * np.ones(4)
    for seed, name in enumerate(("astronaut", "camera", "coffee", "chelsea", "coins", "brick")):
        camera = SimulatedCamera(seed=seed, gain=0.5, bits=12, black=200, bayer="GRBG")
        scene = np.atleast_3d(photograph(name)) * np.ones(3)
        profile = nb.estimate(camera.capture(scene), bayer="GRBG")
        miss = np.abs(profile.variance(levels) - camera.variance(levels))
        held.append(miss < 1.96 * profile.variance_error(levels))
    assert np.mean(held) >= 0.9
