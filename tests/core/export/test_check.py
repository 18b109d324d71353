import numpy as np
import pytest

import noisebench as nb
from noisebench.export.check import check_limits, check_reference
from noisebench.model.sensor import Figure, SensorFigures
from tests.profiles import curved, measured, stated

SENSOR = SensorFigures(
    dark_noise_dn=Figure(value=0.49, upper_limit=True),
    unmeasured={"prnu": "It needs a flat field."},
)


def against(text, folder, profile=None):
    (folder / "limits.toml").write_bytes(text.encode())
    return check_limits(
        profile or stated(0.5, 0.01).replace(sensor=[SENSOR]), folder / "limits.toml"
    )


def test_two_runs_of_one_camera_pass_and_a_noisier_camera_fails():
    assert check_reference(measured(seed=1), measured()).outcome == "pass"
    assert check_reference(measured(gain=0.35), measured()).outcome == "fail"


@pytest.mark.parametrize(
    ("slope", "error", "outcome"),
    [
        (0.53, 0.01, "pass"),
        (0.545, 0.01, "undecided"),
        (0.5, 0.08, "undecided"),
        (0.57, 0.01, "fail"),
        (0.43, 0.01, "fail"),
    ],
)
def test_the_interval_decides(slope, error, outcome):
    assert check_reference(stated(slope, error), stated(0.5)).outcome == outcome


def test_the_verdict_gives_the_figure_that_decided_it():
    assert "+40.0 ± 2.7%" in check_reference(stated(0.7, 0.01), stated(0.5)).summary


@pytest.mark.parametrize(
    ("profile", "cause"),
    [
        (stated(gain=12), "gain 12 against 6"),
        (stated(measured=(210, 250)), "no level in common"),
        (nb.Profile.linear(0.5, 1, white_level=255, channels=3), "R G B against Y"),
        (stated().replace(white_level=4095), "4095 against 255"),
    ],
)
def test_unlike_profiles_are_refused(profile, cause):
    with pytest.raises(nb.NoisebenchError, match=cause):
        check_reference(profile, stated(gain=6))


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("[slope]\nmin = 0.4\nmax = 1", "pass"),
        ("\ufeff[slope]\r\nmax = 0.45\r\n", "fail"),
        ("slope.max = 0.505", "undecided"),
        ("[[variance]]\nlevel = 100\nmax = 52\n[[variance]]\nlevel = 20\nmin = 11", "fail"),
        ("dark_noise_dn.max = 0.5", "pass"),
        ("dark_noise_dn.max = 0.3", "undecided"),
    ],
)
def test_limits(text, outcome, tmp_path):
    assert against(text, tmp_path).outcome == outcome


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no limits"),
        ("[slope]\nmax =", "truncated"),
        ("[slope]", "needs min, max"),
        ("slope.max = 0,5", "TOML"),
        ("slope = {min = 2, max = 1}", "min is above max"),
        ("slope.max = nan", "finite"),
        ("slope.max = -1", "never negative"),
        ("slope.maximum = 1", "maximum"),
        ("slop.max = 1", "'slop'"),
        ("version = 2\nslope.max = 1", "newer"),
        ("variance.max = 1", "level"),
        ("variance = {level = 250, max = 1}", "Only 10 to 200"),
        ("slope = {channel = 'R', max = 1}", "channel 'R'"),
        ("prnu.max = 0.01", "flat field"),
    ],
)
def test_bad_limits_are_refused_with_the_cause(text, cause, tmp_path):
    with pytest.raises(nb.NoisebenchError, match=cause):
        against(text, tmp_path)


def test_a_curve_has_no_slope_to_check(tmp_path):
    with pytest.raises(nb.NoisebenchError, match="line does not hold"):
        against("slope.max = 1", tmp_path, curved())


def test_a_real_processed_camera_is_told_from_a_noisier_one(data):
    with nb.open_source(data / "chart-burst") as source:
        frames = np.array(list(source))
    golden, later = nb.calibrate(frames[:12]), frames[12:]
    assert check_reference(nb.calibrate(later), golden, tolerance=0.15).outcome == "pass"
    mean = later.mean(axis=0, dtype=np.float32)
    noisier = (mean + 1.2 * (later - mean)).round().clip(0, 255).astype(np.uint8)
    assert check_reference(nb.calibrate(noisier), golden).outcome == "fail"
