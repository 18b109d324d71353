from itertools import islice

import numpy as np
import pytest
from scipy import stats

from noisebench import NoisebenchError
from noisebench.sources.base import Mode
from noisebench.sources.demo import FAULTS, DemoCamera
from noisebench.sources.demo.camera import READ_NOISE
from noisebench.sources.demo.scene import patch_centers
from noisebench.sources.demo.sensor import Sensor


def gray_patch(camera, count):
    x, y = patch_centers(camera.mode.width)[20].astype(int)
    return np.array([f[y - 25 : y + 25, x - 25 : x + 25] for f in islice(camera, count)], float)


@pytest.mark.parametrize("mean", [0.3, 3.9, 4.1, 12, 400])
def test_photon_counts_are_poisson(mean):
    light = np.ones((500, 500), np.float32)
    counts = Sensor(np.random.default_rng(0)).expose(
        light, np.full(500, mean), gain=1, read_noise=0, black=0, white=4095
    )
    seen = np.cumsum(np.bincount(counts.ravel())) / counts.size
    assert np.abs(seen - stats.poisson.cdf(np.arange(len(seen)), mean)).max() < 0.004
    assert counts.var() == pytest.approx(mean, rel=0.015)


@pytest.mark.parametrize(("decibels", "exposure"), [(0, 20), (12, 5)])
def test_variance_follows_the_gain(decibels, exposure):
    camera = DemoCamera(seed=1)
    camera.set_control("gain", decibels)
    camera.set_control("exposure", exposure)
    patch = gray_patch(camera, 12)
    gain = 0.247 * 10 ** (decibels / 20)
    expected = gain * (patch.mean() - 8) + (gain * READ_NOISE) ** 2 + 1 / 12
    assert patch.var(axis=0, ddof=1).mean() == pytest.approx(expected, rel=0.02)


def test_a_control_reports_asked_beside_actual():
    control = DemoCamera().set_control("gain", 99)
    assert (control.asked, control.actual) == (99, 24)


def test_unknown_controls_and_modes_are_refused():
    with pytest.raises(NoisebenchError, match="exposure"):
        DemoCamera().set_control("focus", 1)
    with pytest.raises(NoisebenchError, match="no mode"):
        DemoCamera().set_mode(Mode(1, 1, "RGB 8-bit"))


def test_the_mosaic_mode_holds_its_declared_pattern():
    camera = DemoCamera(seed=1)
    camera.set_mode(Mode(960, 540, "Bayer 12-bit"))
    x, y = patch_centers(960)[14].astype(int) // 2 * 2
    red_patch = next(iter(camera))[y - 10 : y + 10, x - 10 : x + 10]
    assert camera.encoding.bayer == "RGGB"
    assert red_patch[::2, ::2].mean() > 4 * red_patch[1::2, 1::2].mean()


@pytest.fixture(scope="module")
def clean_frame():
    return next(islice(DemoCamera(seed=2), 13, None))


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_changes_the_frames(fault, clean_frame):
    camera = DemoCamera(seed=2)
    camera.faults.add(fault)
    frame = next(islice(camera, 13, None))
    assert frame.shape == clean_frame.shape
    assert not np.array_equal(frame, clean_frame)
