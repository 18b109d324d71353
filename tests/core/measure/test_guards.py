"""Every fault of the bench is corrected for and reported, or refused."""

import cv2
import numpy as np
import pytest

import noisebench as nb
from noisebench.errors import MeasurementError
from noisebench.sources.demo import DemoCamera
from tests.bench import EVERY_FAULT, Bench, shifted, textured_scene, worst_error
from tests.simulation import SimulatedCamera, chart_scene

COLOR, CENTERS = chart_scene(320, 240)
CHART = COLOR.mean(axis=2)
TEXTURE = textured_scene(240, 180)[..., 1]


def mono(**settings):
    return SimulatedCamera(**{"bits": 12, "gain": 1.0, "read_noise": 3, "black": 64} | settings)


def found(profile):
    return {finding.kind: finding.value for finding in profile.findings}


def with_hand(scene, x):
    return cv2.ellipse(scene.copy(), (x, 170), (35, 110), 10, 0, 360, 0.35, cv2.FILLED)


@pytest.mark.parametrize(
    ("faults", "kind", "size"),
    [
        ({"flicker": 0.03}, "flicker", 0.03),
        ({"flicker": 0.03, "random": False}, "flicker", 0.03 / 2**0.5),
        ({"bands": 0.03, "band_period": 60}, "banding", 0.03 / 2**0.5),
        ({"bands": 0.03, "band_period": 40, "square_bands": True}, "banding", 0.03),
        ({"bands": 0.03, "band_period": 20, "row_noise": 8}, "banding", 0.03 / 2**0.5),
        ({"drift": 0.08}, "drift", 0.08),
        ({"repeats": 0.3}, "repeated frames", 0.3),
        ({"blinking": 0.002}, "hot pixels", 0.002),
        ({"exposure": 1.6}, "clipping", 1 / 24),
        ({"shake": 0.4}, "vibration", 0.4),
        ({"smoothing": 0.5}, "temporal denoising", 0.5),
    ],
)
def test_a_fault_is_corrected_and_reported_with_its_size(faults, kind, size):
    camera, bench = mono(), Bench(**faults)
    profile = nb.calibrate(bench.frames(camera, CHART, 32), black_level=64)
    assert worst_error(profile, bench.truth(camera)) < 0.02
    assert found(profile) == {kind: pytest.approx(size, rel=0.3)}
    assert profile.findings[0].remedy


@pytest.mark.parametrize("scene", [COLOR, TEXTURE], ids=["chart", "texture"])
def test_every_fault_at_once(scene):
    camera = SimulatedCamera(gain=0.1)
    profile = nb.calibrate(Bench(**EVERY_FAULT).frames(camera, scene, 32))
    assert worst_error(profile, camera.variance) < 0.02


def test_every_fault_at_once_on_small_patches_with_little_noise():
    """Shaking edges then vary hundreds of times more than the noise does."""
    scene = np.pad(chart_scene(240, 180)[0].mean(axis=2), 60, mode="edge")
    camera = mono(bits=14, gain=0.1)
    profile = nb.calibrate(Bench(**EVERY_FAULT).frames(camera, scene, 32))
    assert worst_error(profile, camera.variance) < 0.02


def test_every_fault_at_once_on_a_texture_with_little_noise():
    camera = mono(gain=0.15)
    profile = nb.calibrate(Bench(**EVERY_FAULT).frames(camera, TEXTURE, 32))
    assert worst_error(profile, camera.variance) < 0.03


@pytest.mark.parametrize(("gain", "height"), [(0.25, 0.06), (2, 0.24)])
def test_pixels_that_blink_by_a_few_sigma_make_no_levels_of_their_own(gain, height):
    scene = np.kron(np.geomspace(0.03, 0.7, 6).reshape(2, 3), np.ones((120, 110)))
    camera, bench = SimulatedCamera(gain=gain), Bench(blinking=0.004, blink_height=height)
    profile = nb.calibrate(bench.frames(camera, scene, 32))
    assert worst_error(profile, bench.truth(camera)) < 0.02
    assert profile.is_linear


def test_strong_row_noise_is_no_changing_gain():
    camera, bench = SimulatedCamera(gain=0.05), Bench(row_noise=3)
    profile = nb.calibrate(bench.frames(camera, CHART, 32))
    assert worst_error(profile, bench.truth(camera)) < 0.04
    assert not profile.findings
    # 240 rows of 31 free frames give the row noise, 9 of 15 DN² here, to 1.6%.
    assert 0.009 < profile.variance_error(100) / profile.variance(100) < 0.025


def test_bands_on_a_bare_ramp_are_no_motion():
    ramp = np.linspace(0.05, 0.9, 240)[:, None] * np.ones(320)
    camera, bench = mono(gain=0.3), Bench(bands=0.03, band_period=20, blinking=0.002)
    profile = nb.calibrate(bench.frames(camera, ramp, 24))
    assert worst_error(profile, bench.truth(camera)) < 0.02
    assert profile.capture.rejected == 0


def test_flicker_is_a_share_of_the_light_although_the_black_level_is_not_declared():
    profile = nb.calibrate(Bench(flicker=0.03).frames(mono(black=1500), CHART, 24))
    assert found(profile) == {"flicker": pytest.approx(0.03, rel=0.3)}


def test_clipping_before_a_temporal_denoiser_is_left_out():
    camera, bench = SimulatedCamera(gain=1), Bench(smoothing=0.5)
    profile = nb.calibrate(bench.frames(camera, CHART * 0.9 / CHART.max(), 48))
    assert worst_error(profile, bench.truth(camera)) < 0.02
    assert profile.is_linear


def test_overexposure_is_reported_without_a_chart():
    ramp = np.linspace(0.02, 1.5, 320) * np.ones((240, 1))
    assert found(nb.calibrate(mono().frames(ramp, 10))) == {
        "clipping": pytest.approx(1 / 3, abs=0.03)
    }


def test_row_noise_and_a_fixed_pattern_are_no_faults():
    camera, bench = mono(prnu=0.02), Bench(row_noise=12)
    profile = nb.calibrate(bench.frames(camera, CHART, 24))
    assert worst_error(profile, bench.truth(camera)) < 0.02
    assert not profile.findings
    assert abs(profile.correlation.neighbors) < 0.05


@pytest.mark.parametrize(
    "faults", [{"flicker": 0.03}, {"shake": 0.4}, *({"bands": 0.03, "seed": s} for s in (0, 3, 4))]
)
def test_two_frames_are_guarded_too(faults):
    camera = mono()
    profile = nb.calibrate(Bench(**faults).frames(camera, CHART, 2))
    assert worst_error(profile, camera.variance) < 0.04


@pytest.mark.parametrize("covered", [range(10, 15), range(3), range(2, 8), range(28, 32)])
def test_frames_with_a_hand_are_left_out(covered):
    camera = mono()
    scenes = (with_hand(CHART, 100 + 5 * i) if i in covered else CHART for i in range(32))
    profile = nb.calibrate(map(camera.capture, scenes))
    assert worst_error(profile, camera.variance) < 0.02
    assert set(found(profile)) == {"occlusion"}
    assert profile.capture.rejected >= len(covered)


@pytest.mark.parametrize(("covered", "used"), [(range(8, 20), 20), (range(10), 18)])
def test_the_run_goes_on_after_a_hand_that_lingers(covered, used):
    camera = mono()
    profile = nb.calibrate(
        camera.capture(with_hand(CHART, 150) if i in covered else CHART) for i in range(32)
    )
    assert worst_error(profile, camera.variance) < 0.02
    assert found(profile) == {"occlusion": 32 - used}
    assert profile.capture.frames == used


def test_several_bumps_are_no_moving_scene():
    camera = mono()
    places = np.repeat([(0, 0), (9, 4), (-6, 7), (3, -8)], 9, axis=0)
    profile = nb.calibrate(camera.capture(shifted(CHART, *place)) for place in places)
    assert worst_error(profile, camera.variance) < 0.02
    assert set(found(profile)) == {"bump"}


@pytest.mark.parametrize("count", [3, 24])
def test_a_small_thing_that_keeps_moving_is_measured_around(count):
    camera = mono()
    places = ((18 + round(8 * np.sin(2 * i)), 18) for i in range(count))
    scenes = (cv2.circle(CHART.copy(), place, 8, 0.7, cv2.FILLED) for place in places)
    profile = nb.calibrate(map(camera.capture, scenes))
    assert worst_error(profile, camera.variance) < 0.03
    assert "occlusion" in found(profile)


def test_after_a_bump_the_chart_is_found_again():
    camera = SimulatedCamera()
    profile = nb.calibrate(camera.frames(COLOR, 12) + camera.frames(shifted(COLOR, 12, -9), 14))
    assert worst_error(profile, camera.variance) < 0.02
    assert found(profile) == {"bump": pytest.approx(15, abs=1)}
    assert profile.capture.frames >= 24
    centers = [patch.center for patch in profile.patches]
    np.testing.assert_allclose(centers, CENTERS + np.array([12, -9]), atol=2)


def test_saturation_below_the_white_level_is_left_out():
    camera = mono()
    profile = nb.calibrate(np.minimum(camera.frames(1.5 * TEXTURE, 16), 3300))
    assert worst_error(profile, camera.variance) < 0.02
    assert profile.noise[0].measured[1] < 3250


def test_jpeg_blocks_are_noticed_in_the_frames_themselves():
    def through_jpeg(frame):
        return cv2.imdecode(cv2.imencode(".jpg", frame, (cv2.IMWRITE_JPEG_QUALITY, 75))[1], 0)

    frames = SimulatedCamera(read_noise=3).frames(CHART, 12)
    assert "compression" in found(nb.calibrate(map(through_jpeg, frames)))


@pytest.mark.parametrize("gains", [np.linspace(1, 1.25, 24), np.repeat([1, 1.4], 12)])
def test_a_changing_gain_is_refused_but_the_same_change_of_light_is_not(gains):
    with pytest.raises(MeasurementError, match="automatic gain"):
        nb.calibrate(mono(gain=g, seed=i).capture(0.7 * g * CHART) for i, g in enumerate(gains))
    camera = mono()
    profile = nb.calibrate(camera.capture(0.7 * g * CHART) for g in gains)
    assert worst_error(profile, camera.variance) < 0.02


def test_a_slight_gain_drift_gives_a_warning_and_an_interval_that_holds_both_ends():
    gains = np.linspace(1, 1.06, 32)
    profile = nb.calibrate(mono(gain=g, seed=i).capture(g * CHART) for i, g in enumerate(gains))
    assert found(profile)["gain drift"] == pytest.approx(0.06, rel=0.3)
    for gain in (1, 1.06):
        miss = abs(profile.variance(2000) - mono(gain=gain).variance(2000))
        assert miss < 2 * profile.variance_error(2000)


def test_a_changing_white_balance_is_refused():
    frames = SimulatedCamera().frames(0.7 * COLOR, 16)
    balanced = [np.rint(f * (1 + i / 60, 1, 1)).astype(np.uint8) for i, f in enumerate(frames)]
    with pytest.raises(MeasurementError, match=r"channel R.*white balance"):
        nb.calibrate(balanced)


@pytest.mark.parametrize("scene", [CHART, TEXTURE], ids=["chart", "texture"])
@pytest.mark.parametrize("speed", [0.7, 4])
def test_a_moving_scene_is_refused(scene, speed):
    camera = mono()
    with pytest.raises(MeasurementError, match="scene moves"):
        nb.calibrate(camera.capture(shifted(scene, speed * i, 0)) for i in range(20))


def test_a_few_shaken_frames_with_no_flat_area_are_refused():
    with pytest.raises(MeasurementError, match="no flat area"):
        nb.calibrate(Bench(shake=0.4).frames(mono(), TEXTURE, 4))


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        (None, None),
        ("flicker", "flicker"),
        ("banding", "banding"),
        ("drift", "drift"),
        ("repeated frames", "repeated frames"),
        ("hot pixels", "hot pixels"),
        ("overexposure", "clipping"),
        ("vibration", "vibration"),
        ("temporal denoising", "temporal denoising"),
        ("passing hand", "occlusion"),
        ("bump", "bump"),
        ("compression", "compression"),
    ],
)
def test_each_switch_of_the_demo_camera_gives_its_finding(fault, kind):
    camera = DemoCamera(seed=3)
    camera.faults = {fault} - {None}
    assert set(found(nb.calibrate(camera, count=24))) - {"nonlinear"} == {kind} - {None}
