import tracemalloc

import cv2
import numpy as np
import pytest

from noisebench.errors import NoisebenchError
from noisebench.measure.sensor import add_dark, add_flat
from noisebench.sources.demo import DemoCamera
from tests.sensors import Sensor
from tests.simulation import chart_scene

CHART = chart_scene(160, 120)[0][..., 1]


def darkened(sensor):
    return add_dark(sensor.profile(), sensor.frames(0, 16))


@pytest.mark.parametrize("shift", [0, 4])
def test_dark_figures_in_electrons_do_not_depend_on_the_shift(shift):
    profile = darkened(Sensor(shift=shift))
    (figures,) = profile.sensor
    assert profile.black_level == pytest.approx(60 * 2**shift, rel=0.001)
    assert figures.read_noise_e.value == pytest.approx(8, abs=3 * figures.read_noise_e.error)
    assert figures.dsnu_e.value == pytest.approx(3, abs=3 * figures.dsnu_e.error)
    assert figures.dsnu_e.error < 0.05
    assert figures.hot_pixels.value == 0
    assert profile.variance(0) == pytest.approx((3.2 * 2**shift) ** 2, rel=0.03)


def test_hot_pixels_are_counted():
    frames = Sensor().frames(0, 4)
    frames[:, 10::30, 10::40] += 40
    assert add_dark(Sensor().profile(), frames).sensor[0].hot_pixels.value == 16


def test_repeats_and_a_wandering_offset_are_not_dark_noise():
    frames = Sensor().frames(0, 6) + np.arange(6, dtype=np.uint16)[:, None, None]
    (figures,) = add_dark(Sensor().profile(), frames.repeat(2, axis=0)).sensor
    assert figures.read_noise_e.value == pytest.approx(8, rel=0.01)


def test_what_cannot_be_resolved_is_an_upper_limit():
    (quiet,) = darkened(Sensor(read_noise=0.5, dsnu=0)).sensor
    assert quiet.read_noise_e.upper_limit
    assert quiet.read_noise_e.value == pytest.approx(0.40 / 0.4, rel=0.02)
    assert darkened(Sensor(dsnu=0)).sensor[0].dsnu_e.upper_limit


@pytest.mark.parametrize(("black", "clamp"), [(2, 0), (60, 60)])
def test_clipped_dark_frames_give_nothing(black, clamp):
    sensor = Sensor(black=black)
    profile = add_dark(sensor.profile(), sensor.frames(0, 4).clip(clamp))
    assert profile.black_level is profile.sensor[0].dark_noise_dn is None
    assert "clipped" in profile.sensor[0].unmeasured["read_noise_e"]


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        (Sensor().frames(2000, 3), "not dark"),
        (Sensor().frames(400 * CHART, 3), "not dark"),
        (Sensor(gain=3).frames(0, 3), "same gain"),
        (Sensor(shape=(60, 80)).frames(0, 3), "80×60 against 160×120"),
        (Sensor().frames(0, 3).astype(np.uint8), "8 bits"),
        (Sensor(shift=1).frames(0, 3), "steps of 2"),
        (Sensor().frames(0, 3)[..., None].repeat(3, axis=-1), "channels"),
        (Sensor().frames(0, 1).repeat(3, axis=0), "Fewer than two"),
        ([], "Fewer than two"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_dark_frames_are_refused(frames, cause):
    with pytest.raises(NoisebenchError, match=cause):
        add_dark(Sensor().profile(), frames)


def test_a_camera_at_another_gain_is_refused():
    profile = Sensor().profile()
    profile = profile.replace(capture=profile.capture.replace(settings={"gain": 12}))
    with DemoCamera(0) as camera, pytest.raises(NoisebenchError, match="gain 6 against 12"):
        add_dark(profile, camera)


def test_memory_does_not_grow_with_the_frames():
    def peak(count):
        sensor = Sensor()
        tracemalloc.start()
        add_dark(sensor.profile(), (sensor.frames(0, 1)[0] for _ in range(count)))
        _, size = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return size

    assert peak(100) < 1.2 * peak(5)


@pytest.mark.parametrize("shading", [0, 0.3])
def test_prnu_leaves_out_shading_and_flicker(shading):
    sensor = Sensor()
    y, x = np.mgrid[-1:1:120j, -1:1:160j]
    light = 5000 * (1 - shading * (x**2 + y**2) / 2)
    frames = [sensor.frames(light * lamp, 1)[0] for lamp in (1, 1.03, 0.97, 1.01) * 2]
    assert add_flat(darkened(sensor), frames).sensor[0].prnu.value == pytest.approx(0.01, rel=0.03)


GRAIN = cv2.GaussianBlur(np.random.default_rng(0).normal(1, 0.08, (120, 160)), (0, 0), 1)


@pytest.mark.parametrize(
    ("light", "cause"),
    [(9000 * CHART, "not flat"), (5000 * GRAIN, "grain"), (200, "2% of"), (10_100, "clipped")],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_field_that_is_not_flat_or_not_half_exposed_is_refused(light, cause):
    with pytest.raises(NoisebenchError, match=cause):
        add_flat(darkened(Sensor()), Sensor().frames(light, 4))


def test_prnu_needs_a_black_level_and_without_dark_frames_is_a_limit():
    frames = Sensor().frames(5000, 4)
    with pytest.raises(NoisebenchError, match="dark frames"):
        add_flat(Sensor().profile(), frames)
    assert add_flat(Sensor().profile(black_level=60), frames).sensor[0].prnu.upper_limit
