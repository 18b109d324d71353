import numpy as np
import pytest

import noisebench as nb
from noisebench.measure.single.paper import consensus, near_peak, patch_parameters
from tests.simulation import SimulatedCamera, chart_scene


def test_patch_parameters_follow_the_equations():
    ramp = 3.0 * np.add.outer(np.arange(19), np.arange(19))
    mu1, mu2 = patch_parameters(ramp + np.random.default_rng(0).poisson(40, (400, 19, 19)))
    assert (mu1 - mu2).mean() == pytest.approx(3, abs=0.02)
    assert (mu1 + mu2).mean() == pytest.approx(80, rel=0.02)


def test_the_peak_follows_a_shift_and_leaves_transitions_out():
    rng = np.random.default_rng(0)
    kept = near_peak(np.concatenate([rng.normal(0.5, 0.02, 600), rng.uniform(1, 9, 400)]))
    assert kept[:600].all()
    assert kept[600:].mean() < 0.15


def test_ransac_finds_the_line_among_outliers():
    rng = np.random.default_rng(0)
    level = rng.uniform(0, 255, 300)
    mu = 0.2 * level + 5 + (np.arange(300) >= 200) * rng.uniform(30, 300, 300)
    assert (consensus(level, mu, rng) == (np.arange(300) < 200)).all()


def test_the_published_line_holds_on_a_chart_and_repeats():
    camera = SimulatedCamera()
    image = camera.capture(chart_scene(960, 720)[0])
    profile = nb.estimate(image, method="paper")
    levels = profile.gray([50, 100, 150])
    assert profile.method == "paper"
    assert profile.variance(levels) == pytest.approx(camera.variance(levels), rel=0.08)
    assert profile.noise == nb.estimate(image, method="paper").noise


def test_an_image_without_noise_is_refused():
    with pytest.raises(nb.NoisebenchError, match="no noise"):
        nb.estimate(np.full((64, 64), 7, np.uint8), method="paper")
