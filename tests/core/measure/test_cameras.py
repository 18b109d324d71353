"""The variance is right on every kind of camera, simulated and real."""

import csv

import cv2
import numpy as np
import pytest
from scipy import stats

import noisebench as nb
from noisebench.errors import MeasurementError
from noisebench.model.intervals import Z95
from tests.bench import textured_scene, worst_error
from tests.simulation import SimulatedCamera, chart_scene

CHART, CENTERS = chart_scene(320, 240)
TEXTURE = textured_scene(240, 180)
DEEP = {"bits": 12, "gain": 1.0, "read_noise": 3}


def measured(path, **options):
    with nb.open_source(path) as source:
        return nb.calibrate(source, **options)


@pytest.mark.parametrize(
    ("settings", "scene", "count"),
    [
        ({}, CHART, 16),
        ({}, TEXTURE, 16),
        ({"gain": 4, "black": 10, "mono": True}, CHART, 32),
        ({"gain": 0.003, "read_noise": 0.4, "mono": True}, CHART, 32),
        (DEEP | {"shift": 4}, CHART, 12),
        (DEEP | {"bayer": "GBRG", "black": 200}, CHART, 32),
        (DEEP | {"mono": True}, CHART, 3),
    ],
    ids=["rgb", "no chart", "high gain", "under 1 DN", "shifted", "bayer", "few frames"],
)
def test_a_linear_camera_gives_its_line_and_no_finding(settings, scene, count):
    camera = SimulatedCamera(**settings)
    profile = nb.calibrate(camera.frames(scene, count), bayer=camera.bayer)
    assert worst_error(profile, camera.variance) < 0.025
    assert profile.is_linear
    assert not profile.findings
    assert profile.step == 2**camera.shift


def test_floats_stretched_codes_and_equal_channels_give_the_same_noise():
    frames = np.array(SimulatedCamera(**DEEP).frames(TEXTURE[..., 0], 12))
    level, plain = 1500.0, float(nb.calibrate(frames).variance(1500.0))
    holed = frames / 4095
    holed[:, ::9, ::7] = np.nan
    stretch = 65535 / 4095
    stretched = np.rint(frames * stretch).astype(np.uint16)
    for variant, scale in ((holed, 1 / 4095), (stretched, stretch)):
        assert nb.calibrate(variant).variance(level * scale) == pytest.approx(
            plain * scale**2, rel=0.01
        )
    gray = nb.calibrate(np.stack([frames] * 3, axis=-1))
    assert gray.variance([level] * 3) == pytest.approx([plain] * 3, rel=0.01)
    assert min(gray.correlation.channels) > 0.99


def test_a_gamma_gives_a_curve():
    camera = SimulatedCamera(gamma=2.2, gain=0.01, read_noise=0.05, mono=True)
    profile = nb.calibrate(camera.frames(TEXTURE[..., 0] ** 2, 24))
    assert worst_error(profile, camera.variance) < 0.03
    assert not profile.is_linear
    assert not profile.depends_on_color
    assert [finding.kind for finding in profile.findings] == ["nonlinear"]


@pytest.mark.parametrize(("gain", "read_noise"), [(0.1, 0.5), (0.02, 0.45)])
def test_a_gamma_is_followed_into_shadows_that_the_chart_does_not_reach(gain, read_noise):
    """There the noise is as large as the light, so the truth comes from flat frames."""
    camera = SimulatedCamera(gamma=2.2, gain=gain, read_noise=read_noise, mono=True)
    profile = nb.calibrate(camera.frames(CHART, 32))
    for light in (0.007, 0.015, 0.1, 0.5):
        flat = camera.capture(np.full((400, 400), light))
        assert profile.variance(flat.mean()) == pytest.approx(flat.var(), rel=0.04)


@pytest.mark.parametrize(("blue_gain", "light", "error"), [(0.5, 0.01, 0.08), (0.6, 0.4, 0.03)])
def test_channels_share_a_curve_only_if_they_agree(blue_gain, light, error):
    """Green and blue are never dark here, so only red can show their shadows."""
    cameras = [
        SimulatedCamera(gamma=2.2, gain=g, seed=i) for i, g in enumerate((0.5, 0.5, blue_gain))
    ]
    scene = np.linspace((0.002, 0.1, 0.1), 0.8, 12).repeat(16, axis=0) * np.ones((96, 1, 1))
    profile = nb.calibrate(
        np.stack([c.frames(scene[..., i], 24) for i, c in enumerate(cameras)], 3)
    )
    flat = cameras[2].capture(np.full((400, 400), light))
    assert profile.variance([flat.mean()] * 3)[2] == pytest.approx(flat.var(), rel=error)


def test_a_curve_that_falls_and_rises_is_not_taken_for_a_narrow_range():
    def truth(level):
        return 4 + ((level - 125) / 50) ** 2

    scene = np.linspace(30, 220, 160) * np.ones((120, 1))
    frames = np.random.default_rng(0).normal(scene, np.sqrt(truth(scene) - 1 / 12), (16, 120, 160))
    profile, levels = nb.calibrate(np.rint(frames).astype(np.uint8)), np.array([40, 125, 210])
    assert profile.variance(levels) == pytest.approx(truth(levels), rel=0.04)


def test_a_color_matrix_gives_a_curve_that_depends_on_color():
    matrix = np.array([[1.7, -0.5, -0.2], [-0.3, 1.6, -0.3], [0.0, -0.7, 1.7]])
    camera, raw = SimulatedCamera(**DEEP), CHART @ np.linalg.inv(matrix).T
    frames = (camera.capture(raw) @ matrix.T for _ in range(16))
    profile = nb.calibrate(np.rint(frame.clip(0, 4095)).astype(np.uint16) for frame in frames)
    colors = CHART[CENTERS[:, 1].astype(int), CENTERS[:, 0].astype(int)] * 4095
    truth = camera.variance(colors @ np.linalg.inv(matrix).T) @ np.square(matrix).T
    errors = np.abs(profile.variance(colors) / truth - 1)[colors > 200]
    assert profile.depends_on_color
    assert errors.mean() < 0.03
    anywhere = profile.variance(np.random.default_rng(0).uniform(-100, 5000, (1000, 3)))
    assert truth.min() / 10 < anywhere.min() < anywhere.max() < truth.max() * 10


def test_demosaicing_keeps_the_line_but_correlates_neighbors():
    profile = nb.calibrate(SimulatedCamera(demosaic=True).frames(CHART, 12))
    assert profile.is_linear
    assert profile.correlation.neighbors > 0.4
    # Bilinear: half of the green pixels are their own, and half the mean of four.
    assert profile.noise[1].slope == pytest.approx(0.25 * 0.625, rel=0.04)


def test_a_dim_microscope_stack_with_uneven_read_noise():
    rng = np.random.default_rng(0)
    beads = np.zeros((192, 192), np.float32)
    beads.flat[rng.integers(beads.size, size=50)] = rng.uniform(500, 1300, 50)
    electrons, read = cv2.GaussianBlur(beads, (0, 0), 1.6) + 3, rng.lognormal(0, 0.38, beads.shape)
    shape = 20, *beads.shape
    stack = 100 + 0.46 * rng.poisson(electrons, shape) + read * rng.standard_normal(shape)
    profile = nb.calibrate(np.rint(stack).astype(np.uint16))
    levels = np.array([102, 115, 130])
    truth = 0.46 * (levels - 100) + np.square(read).mean() + 1 / 12
    assert profile.variance(levels) == pytest.approx(truth, rel=0.05)
    assert profile.variance(95) > truth[0] / 2  # Noise takes single pixels below the background.


@pytest.mark.parametrize(("bleaching", "offsets", "spread"), [(0.2, 0, 0), (0, 2, 0.4)])
def test_a_few_cells_that_bleach_or_lie_on_an_uneven_sensor(bleaching, offsets, spread):
    rng = np.random.default_rng(1)
    cells = np.zeros((256, 256), np.float32)
    cells.flat[rng.integers(cells.size, size=10)] = 20_000
    electrons = np.linspace(1, 1 - bleaching, 30)[:, None, None] * cv2.GaussianBlur(
        cells, (0, 0), 5
    )
    black, read = rng.normal(500, offsets, cells.shape), 1.5 * rng.lognormal(0, spread, cells.shape)
    stack = black + 0.46 * rng.poisson(electrons) + read * rng.standard_normal(electrons.shape)
    profile, levels = nb.calibrate(np.rint(stack).astype(np.uint16)), np.array([500, 520, 545])
    truth = 0.46 * (levels - 500) + np.square(read).mean() + 1 / 12
    assert profile.variance(levels) == pytest.approx(truth, rel=0.04)
    assert profile.is_linear


def test_the_line_goes_on_below_a_dim_scene_that_has_no_background():
    light = 60 * TEXTURE[..., 0] ** 0.5 - 60 * TEXTURE[..., 0].min() ** 0.5
    rng, shape = np.random.default_rng(0), (2, *light.shape)
    stack = 100 + 2 * rng.poisson(light / 2, shape) + rng.normal(0, 2, shape)
    profile = nb.calibrate(np.rint(stack).astype(np.uint16))
    level = profile.noise[0].measured[0] - 1.5
    assert profile.variance(level) == pytest.approx(2 * (level - 100) + 4 + 1 / 12, rel=0.1)


def test_one_level_gives_its_variance_and_says_that_the_rest_is_a_guess():
    camera = SimulatedCamera(**DEEP)
    profile = nb.calibrate(camera.frames(np.full((128, 128), 0.5), 4))
    assert profile.variance(2047) == pytest.approx(camera.variance(2047), rel=0.02)
    assert [(f.kind, f.severity) for f in profile.findings] == [("narrow range", "warning")]
    assert profile.variance_error(500) > 0.5 * profile.variance(500)


def test_patches_follow_the_papers_equations():
    """At one DN per electron and with no read noise, differences are exactly Skellam."""
    frames = np.array(SimulatedCamera(gain=1, read_noise=0, mono=True).frames(CHART, 16))
    profile = nb.calibrate(frames, chart=nb.Chart(CENTERS))
    x, y = CENTERS[21].astype(int)
    box, channel = (
        frames[:, y - 9 : y + 10, x - 9 : x + 10].astype(float),
        profile.patches[21].channels[0],
    )
    assert channel.mean == pytest.approx(box.mean(), rel=0.01)
    assert channel.variance == pytest.approx(np.diff(box, axis=0).var() / 2, rel=0.04)
    assert abs(channel.variance - channel.mean) < 3 * channel.error

    histogram = channel.differences
    tops = (
        histogram.first + histogram.width * np.arange(len(histogram.counts)) + histogram.width // 2
    )
    observed = np.cumsum(histogram.counts) / sum(histogram.counts)
    assert np.abs(observed - stats.skellam.cdf(tops, channel.mean, channel.mean)).max() < 0.03


def test_intervals_hold_the_truth_about_95_times_in_100():
    scene, levels, held = cv2.resize(TEXTURE[..., 0], (64, 48)), np.array([400, 1600, 3000]), []
    for seed in range(100):
        camera = SimulatedCamera(seed=seed, **DEEP)
        calibration = nb.Calibration(chart=nb.Chart(CENTERS / 5))
        for frame in camera.frames(scene, 10):
            calibration.add(frame)
        profile = calibration.snapshot().profile
        miss = np.abs(profile.variance(levels) - camera.variance(levels))
        held.append(miss < Z95 * profile.variance_error(levels))
    assert 0.90 <= np.mean(held) <= 0.99


def test_a_real_tone_curved_burst(data):
    profile = measured(data / "chart-burst")
    rows = list(csv.DictReader((data / "chart-burst-patches.csv").read_text().splitlines()))
    clean = np.array([2, 3, 5, 8, 10, 14, 15, 17, 20, 21, 22, 23]) - 1
    means, variances = (
        np.array([[float(row[f"{column}_{name}"]) for name in "RGB"] for row in rows])[clean]
        for column in ("mean", "tvar")
    )
    table = [[channel.variance for channel in profile.patches[i].channels] for i in clean]
    np.testing.assert_allclose(table, variances, rtol=0.1)
    assert profile.depends_on_color
    errors = np.abs(profile.variance(means) / variances - 1)
    assert errors.mean() < 0.08
    assert errors.max() < 0.2


@pytest.mark.parametrize("count", [2, 6])
def test_real_raw_frames(data, count):
    profile = measured(data / "dng-burst", count=count)
    levels = profile.gray([66, 70, 80])
    assert profile.is_linear
    np.testing.assert_allclose(profile.variance(levels), 0.0896 * (levels - 60) + 0.28, rtol=0.05)


def test_a_real_handheld_burst_is_refused(data):
    with pytest.raises(MeasurementError, match="scene moves"):
        measured(data / "moving-burst")
