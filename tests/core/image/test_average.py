import cv2
import numpy as np
import pytest

from noisebench.image.average import MIN_OTHERS, WINDOW, StillAverage, interior, sample
from noisebench.image.display import demosaic
from tests.simulation import SimulatedCamera, chart_scene

SCENE = chart_scene(160, 120)[0]


def averaged(frames, camera):
    average = StillAverage()
    for frame in frames:
        average.add(frame, camera.variance, camera.bayer)
    return average


@pytest.mark.parametrize("options", [{}, {"mono": True}, {"bayer": "GRBG", "bits": 12}])
def test_average_is_that_of_the_other_recent_frames(options):
    camera = SimulatedCamera(**options)
    frames = camera.frames(SCENE, WINDOW + 6)
    average = averaged(frames, camera)
    expected = np.mean(frames[-WINDOW - 1 : -1], axis=0)
    np.testing.assert_allclose(average.without(frames[-1]), expected, rtol=1e-6)
    assert not average.disturbed


def test_repeated_frames_count_once_and_too_few_give_no_reference():
    camera = SimulatedCamera()
    frames = camera.frames(SCENE, MIN_OTHERS)
    average = averaged(frames * 3, camera)
    assert len(average) == MIN_OTHERS
    assert average.without(frames[0]) is None


def shadow_passes(scene):
    scene = scene.copy()
    scene[40:60, 60:80] *= 0.3
    return scene


@pytest.mark.parametrize(
    "change", [lambda scene: np.roll(scene, 1, axis=1), lambda scene: scene * 1.1, shadow_passes]
)
def test_a_change_of_scene_starts_the_average_over(change):
    camera = SimulatedCamera()
    frames = [*camera.frames(SCENE, 8), camera.capture(change(SCENE))]
    average = averaged(frames, camera)
    assert average.disturbed
    assert len(average) == 1
    assert average.without(frames[0]) is None


def test_a_slow_pan_never_builds_a_blurred_reference():
    camera = SimulatedCamera()
    shifts = [np.float32([[1, 0, 0.1 * step], [0, 1, 0]]) for step in range(30)]
    frames = [camera.capture(cv2.warpAffine(SCENE, shift, (160, 120))) for shift in shifts]
    assert len(averaged(frames, camera)) < 8


@pytest.mark.parametrize("shape", [(1080, 1920), (481, 643), (4, 5)])
def test_sampling_a_mosaic_commutes_with_demosaicing(shape):
    mosaic = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    first, second = demosaic(sample(mosaic), "BGGR"), sample(demosaic(mosaic, "BGGR"))
    np.testing.assert_array_equal(interior(first), interior(second))
    assert sample(mosaic).size < 130_000
