import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import noisebench as nb
from noisebench.edges import METHODS, allowance, score_edges
from noisebench.measure.spatial import measure_spatial
from tests.simulation import SimulatedCamera, chart_scene

SCENE, CENTERS = chart_scene(480, 360)
CHART = nb.Chart(CENTERS)
TRUE_PROFILE = nb.Profile.linear(0.25, 1 + 1 / 12, white_level=255, channels=3)


def test_independent_pixels_are_ergodic():
    noise = measure_spatial(SimulatedCamera().frames(SCENE, 4), TRUE_PROFILE, CHART)
    np.testing.assert_allclose(noise.ratios, 1, atol=0.05)
    np.testing.assert_allclose([scale.gains for scale in noise.pooling], 1, atol=0.15)
    assert max(channel.prnu for channel in noise.channels) < 0.005
    assert noise.tilt is None


@pytest.mark.parametrize("chart", [CHART, None])
def test_fixed_pattern_is_measured(chart):
    noise = measure_spatial(SimulatedCamera(prnu=0.02).frames(SCENE, 4), TRUE_PROFILE, chart)
    assert [channel.prnu for channel in noise.channels] == pytest.approx([0.02] * 3, rel=0.15)


def test_demosaicing_shows_at_short_disparities_and_coarse_scales():
    noise = nb.calibrate(SimulatedCamera(demosaic=True).frames(SCENE, 6), chart=CHART).spatial
    ratios = np.array(noise.ratios)
    assert (ratios[:, 0] < 0.7).all()
    np.testing.assert_allclose(ratios[:, 3:], 1, atol=0.08)
    assert min(noise.pooling[-1].gains) > 2


def test_noise_that_channels_share_is_measured():
    rng = np.random.default_rng(0)
    frames = 100 + rng.normal(0, 3, (2, 256, 256, 3)) + rng.normal(0, 3, (2, 256, 256, 1))
    profile = nb.Profile.linear(0, 18, white_level=255, channels=3)
    noise = measure_spatial(list(frames.astype(np.uint8)), profile, None)
    assert noise.pooling[0].correlations == pytest.approx([0.5] * 3, abs=0.07)


@pytest.mark.parametrize(("blur", "contrast"), [(0, 0.3), (1.5, 0.04)])
def test_texture_is_not_taken_for_fixed_pattern(blur, contrast):
    grain = np.random.default_rng(1).normal(size=(200, 300, 3))
    grain = cv2.GaussianBlur(grain, (0, 0), blur) if blur else grain
    scene = 0.4 * (1 + contrast * grain / grain.std())
    noise = measure_spatial(SimulatedCamera().frames(scene, 4), TRUE_PROFILE, None)
    for channel in noise.channels:
        assert (100 * channel.prnu) ** 2 + channel.offset < 1


def test_hot_pixels_do_not_blind_the_detector():
    frames = SimulatedCamera().frames(SCENE * 0.5, 4)
    hot = np.random.default_rng(2).random(SCENE.shape[:2]) < 0.002
    for frame in frames[::2]:
        frame[hot] = 254
    noise = measure_spatial(frames, TRUE_PROFILE, CHART)
    levels, spoiled = [[60, 60, 60]], TRUE_PROFILE.replace(spatial=noise)
    allowances = [allowance(each, levels, confidence=0.999) for each in (spoiled, TRUE_PROFILE)]
    np.testing.assert_allclose(*allowances, rtol=0.15)


@given(
    st.integers(20, 150),
    st.integers(20, 150),
    st.sampled_from([0, 0.2, 3, 80]),
    st.sampled_from([0, 2, 120, 255]),
    st.sampled_from([0, 40]),
    st.sampled_from([np.uint8, np.float32]),
)
def test_odd_frames_give_a_usable_profile(height, width, noise, level, texture, dtype):
    rng = np.random.default_rng(height)
    scene = level + rng.normal(0, texture, (height, width, 3))
    frames = list((scene + rng.normal(0, noise, (2, *scene.shape))).clip(0, 255).astype(dtype))
    profile = TRUE_PROFILE.replace(spatial=measure_spatial(frames, TRUE_PROFILE, None))
    for method in METHODS:
        assert np.isfinite(score_edges(frames[0], profile, method=method).measure(0.999)).all()


def test_nothing_is_claimed_of_tiny_or_clipped_frames():
    camera = SimulatedCamera()
    assert measure_spatial(camera.frames(SCENE[:12, :12], 2), TRUE_PROFILE, None) is None
    assert measure_spatial(camera.frames(SCENE + 2, 2), TRUE_PROFILE, None) is None
