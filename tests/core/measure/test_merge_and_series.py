import numpy as np
import pytest

from noisebench.errors import NoisebenchError
from noisebench.measure.merge import merge
from noisebench.measure.sensor import add_dark
from noisebench.measure.series import exposure_series, gain_series
from noisebench.model.capture import Capture
from noisebench.sources.demo import DemoCamera
from tests.sensors import Sensor


def at(**settings):
    return {"capture": Capture(frames=10, settings=settings)}


@pytest.fixture
def camera():
    with DemoCamera(seed=0) as camera:
        camera.set_mode(next(mode for mode in camera.modes() if "mono" in mode.format))
        yield camera


def test_exposures_merge_into_one_wider_line():
    sensor = Sensor()
    dim = add_dark(sensor.profile(70, 400, **at(gain=1, exposure=1)), sensor.frames(0, 4))
    merged = merge([sensor.profile(900, 3500, **at(gain=1, exposure=9)), dim])
    assert merged.noise[0].measured == (70, 3500)
    assert merged.sensor[0].gain_dn_per_e.value == pytest.approx(0.4, rel=1e-3)
    assert merged.sensor[0].read_noise_e.value == pytest.approx(8, rel=0.02)
    assert merged.black_level == dim.black_level
    assert (merged.capture.settings, merged.capture.frames) == ({"gain": 1}, 20)
    assert merged.sensor[0].saturation_e is None


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (Sensor().profile(100, 900, **at(gain=2)), "gain 1 against 2"),
        (Sensor(gain=0.5).profile(), "times the other's variance"),
        (Sensor(gain=0.8).profile(3200, 3900), "times the other's variance"),
        (Sensor(shift=4).profile(), "step 1 against 16"),
        (Sensor().profile(100, 900, method="single-image"), "not measured from frames"),
        (Sensor().profile(), "two or more different"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_runs_that_do_not_belong_together_are_refused(other, cause):
    with pytest.raises(NoisebenchError, match=cause):
        merge([Sensor().profile(**at(gain=1)), other])


def test_the_default_exposures_reach_from_the_shadows_to_saturation(camera):
    before = camera.settings()
    merged = merge(exposure_series(camera, count=6))
    assert camera.settings() == before
    camera.faults.add("lens cap")
    (figures,) = add_dark(merged, camera, count=4).sensor
    full = (4095 - 128) / camera.gain
    assert merged.noise[0].measured[0] < 128 + 0.01 * 4095
    assert figures.gain_dn_per_e.value == pytest.approx(camera.gain, rel=0.02)
    assert figures.saturation_e.value == pytest.approx(full - 2 * np.sqrt(full), rel=0.04)
    assert figures.dynamic_range


def test_a_gain_series_follows_the_decibels_and_stays_unclipped(camera):
    before = camera.settings()
    low, high = gain_series(camera, [0, 20], count=6)
    assert high.noise[0].slope / low.noise[0].slope == pytest.approx(10, rel=0.08)
    assert high.capture.settings["exposure"] < low.capture.settings["exposure"]
    assert camera.settings() == before


def test_a_series_that_is_abandoned_restores_the_camera(camera):
    before, series = camera.settings(), exposure_series(camera, [2, 4], count=3)
    assert next(series).capture.settings["exposure"] == 2
    series.close()
    assert camera.settings() == before


def test_a_control_that_does_not_move_or_is_missing_is_named(camera):
    with pytest.raises(NoisebenchError, match="stays at 0"):
        list(gain_series(camera, [-10, -20], count=3))
    camera.controls = list
    with pytest.raises(NoisebenchError, match="no exposure control"):
        next(exposure_series(camera))


def test_a_run_that_was_merged_already_does_not_count_twice():
    dim, bright = Sensor().profile(70, 400), Sensor().profile(900, 3500)
    merged = merge([dim, bright])
    assert merge([merged, dim]).noise[0].slope_error == pytest.approx(merged.noise[0].slope_error)
