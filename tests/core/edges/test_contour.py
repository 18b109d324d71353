import cv2
import numpy as np
import pytest

import noisebench as nb
from tests.edge_scenes import (
    CAMERAS,
    STYLES,
    best_canny_score,
    burst_ratios,
    calibrated_ratios,
    f_score,
)
from tests.simulation import SimulatedCamera, chart_scene

Y, X = np.mgrid[:200, :260]


def outline(light, *, gain=0.1, blur=0.7, channels=3, confidence=0.99):
    """The edges of a gray scene whose `light` is in DN."""
    scene = cv2.GaussianBlur(np.dstack([light / 255] * channels), (0, 0), blur)
    profile = nb.Profile.linear(gain, 1 + 1 / 12, white_level=255, channels=channels)
    return nb.detect_edges(SimulatedCamera(gain).capture(scene), profile, confidence=confidence)


@pytest.mark.parametrize("gain", [0.03, 0.3, 2])
def test_it_makes_half_the_errors_of_tuned_canny(gain):
    style = STYLES["plain"]
    scene, truth = style.draw(seed=40)
    image, profile = style.photograph(scene, gain, seed=41)
    ours = f_score(nb.detect_edges(image, profile).mask, truth)
    assert 1 - ours <= (1 - best_canny_score(image, truth)) / 2


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize(("gain", "level"), [(0.03, 4), (0.03, 200), (2, 6), (2, 150)])
def test_flat_pixels_stay_within_the_promise(channels, gain, level):
    for confidence in (0.9, 0.99, 0.9999):
        edges = outline(
            np.full((400, 500), level), gain=gain, channels=channels, confidence=confidence
        )
        assert edges.significant.mean() <= 1 - confidence


@pytest.mark.parametrize("camera", ["2% PRNU", "demosaiced", "Bayer, 12 bits"])
def test_so_they_do_on_processed_cameras(camera):
    assert (
        max(calibrated_ratios(CAMERAS[camera], ["contour"], frames=6, tests=2, size=(480, 360))) < 1
    )


def test_and_on_a_sensor_with_striped_columns():
    rng = np.random.default_rng(0)
    stripes = rng.normal(0, 1.5, 640)

    def capture(light):
        return np.rint(light + stripes + rng.normal(0, 3, light.shape)).astype(np.uint8)

    light = 20 + 200 * chart_scene()[0].mean(axis=2)
    profile = nb.calibrate([capture(light) for _ in range(6)])
    assert nb.detect_edges(capture(np.full(light.shape, 90)), profile).significant.mean() < 0.01


def test_and_on_a_real_one(data):
    assert max(patches.mean() for patches in burst_ratios(data, "contour")) < 1


@pytest.mark.parametrize(("step", "blur"), [(8, 0.7), (150, 0.7), (80, 2.5)])
def test_a_disc_has_one_thin_closed_outline(step, blur):
    radius = np.hypot(X - 130, Y - 100)
    mask = outline(60 + step * (radius < 70), blur=blur).mask
    _, regions = cv2.connectedComponents((~mask).view(np.uint8), connectivity=4)
    assert regions[100, 130] != regions[0, 0]
    assert np.mean(np.abs(radius[mask] - 70) < 1.5) > 0.96
    assert mask.sum() < 1.1 * 2 * np.pi * 70


def test_corners_stay_sharp():
    light = np.full(X.shape, 60)
    light[50:150, 80:180] = 100
    distance = cv2.distanceTransform((~outline(light).mask).view(np.uint8), cv2.DIST_L2, 5)
    assert distance[[50, 50, 149, 149], [80, 179, 80, 179]].max() <= 1


@pytest.mark.parametrize("width", [1, 2, 3, 5])
def test_both_sides_of_a_thin_bar_are_drawn(width):
    mask = outline(80 + 25 * ((X >= 100) & (100 + width > X))).mask
    assert np.mean(mask[:, 98 : 102 + width].sum(axis=1) == 2) > 0.95
    assert mask[:, 85:120].sum() < 2.1 * len(mask)


@pytest.mark.parametrize(
    "light",
    [
        20 + 0.85 * X,
        18 * 12 ** (Y / 200),
        30 + 190 * np.exp(-((X - 130) ** 2 + (Y - 100) ** 2) / 2 / 45**2),
    ],
    ids=["ramp", "12:1", "spotlight"],
)
def test_shading_is_no_edge(light):
    assert outline(light, gain=0.03).mask.mean() < 0.001


def test_a_faint_step_on_a_high_level_is_found():
    rng = np.random.default_rng(0)
    image = np.rint(30_000 + 20 * (X >= 130) + rng.normal(0, 5, X.shape)).astype(np.uint16)
    mask = nb.detect_edges(image, nb.Profile.linear(0, 25, white_level=65535, channels=1)).mask
    assert mask[:, 128:132].any(axis=1).all()


def test_grain_is_not_drawn_but_an_edge_through_it_is():
    grain = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 12, X.shape), (0, 0), 1)
    mask = outline(np.where(X < 235, 90 + 40 * (X >= 130) + grain, 10), gain=0.03).mask
    assert mask[:, 128:132].any(axis=1).mean() > 0.98
    assert mask[:, :120].mean() < 0.01
