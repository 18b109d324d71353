import numpy as np
import pytest

import noisebench as nb
from noisebench.edges import allowance, is_extrapolated, score_edges
from tests.edge_scenes import CAMERAS, burst_ratios, calibrated_ratios
from tests.simulation import SimulatedCamera


@pytest.mark.parametrize(
    "camera", ["ideal", "2% PRNU", "demosaiced", "gamma 2.2", "Bayer, 12 bits"]
)
def test_the_confidence_is_true_on_a_calibrated_camera(camera):
    ratios = calibrated_ratios(CAMERAS[camera], ["pixel"], frames=8, tests=4, size=(480, 360))
    assert all(0.6 < ratio < 1.3 for ratio in ratios)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize(("gain", "level"), [(0.03, 20), (0.03, 75), (0.3, 120), (2, 25)])
def test_the_confidence_is_true_at_each_level_of_an_ideal_camera(channels, gain, level):
    image = SimulatedCamera(gain).capture(np.full((400, 500, channels), level / 255))
    profile = nb.Profile.linear(gain, 1 + 1 / 12, white_level=255, channels=channels)
    for confidence in (0.9, 0.99, 0.999):
        marked = nb.detect_edges(image, profile, confidence=confidence, method="pixel").significant
        assert 0.6 < marked.mean() / (1 - confidence) < 1.2


def test_the_confidence_is_true_on_a_real_camera(data):
    for patches in burst_ratios(data, "pixel"):
        assert 0.5 < patches.mean() < 1.5
        assert patches.max() <= 3


def test_a_single_pixel_and_a_corner_survive():
    image = np.full((20, 20), 50, np.uint8)
    image[3, 3] = image[10:, 10:] = 90
    profile = nb.Profile.linear(0.1, 1, white_level=255, channels=1)
    edges = nb.detect_edges(image, profile, method="pixel")
    assert edges.significant[2:5, 2:5].sum() == 4
    assert edges.significant[10, 10]
    assert (edges.mask[12:].sum(axis=1) == 1).all()


def test_the_allowance_keeps_rising_beyond_the_samples():
    profile = nb.calibrate(
        SimulatedCamera(demosaic=True).frames(
            np.full((200, 200, 3), 0.4) * np.linspace(0.3, 1, 200)[:, None], 4
        )
    )
    confidences = 1 - np.geomspace(0.1, 1e-6, 30)
    limits = [allowance(profile, [80, 80, 80], confidence=each)[0] for each in confidences]
    assert (np.diff(limits) > 0).all()
    assert limits[-1] < 3 * limits[0]
    assert not is_extrapolated(profile, 0.99)
    assert is_extrapolated(profile, 0.999999)


@pytest.mark.parametrize("height", [5, 48, 49, 50, 98, 99, 194, 195, 203])
def test_strips_give_the_edges_of_the_whole_score_map(height):
    image = np.random.default_rng(height).normal(100, 6, (height, 37, 3)).astype(np.uint8)
    profile = nb.Profile.linear(0, 20, white_level=255, channels=3)
    whole = score_edges(image, profile, method="pixel").at(0.9)
    strips = nb.detect_edges(image, profile, method="pixel", confidence=0.9)
    assert 0.1 < whole.significant.mean() < 0.9
    assert np.array_equal(strips.mask, whole.mask)
    assert np.array_equal(strips.significant, whole.significant)
