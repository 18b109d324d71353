import numpy as np
import pytest

import noisebench as nb
from noisebench.measure.sensor import snr_curve, with_sensor_figures
from noisebench.model.capture import Capture
from noisebench.model.noise import Correlation
from noisebench.model.sensor import FIGURES, Figure, SensorFigures
from tests.sensors import Sensor
from tests.simulation import SimulatedCamera, chart_scene


def test_a_line_alone_gives_the_gain_and_a_reason_for_all_else():
    (figures,) = with_sensor_figures(Sensor().profile()).sensor
    assert figures.gain_dn_per_e.value == 0.4
    assert set(figures.unmeasured) == set(FIGURES) - {"gain_dn_per_e"}
    assert "dark frames" in figures.unmeasured["read_noise_e"]
    assert "not observed" in figures.unmeasured["max_snr"]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"correlation": Correlation(neighbors=0.4, frames=0)}, "Neighboring pixels"),
        ({"correlation": Correlation(neighbors=0, frames=0.5)}, "Consecutive frames"),
        ({"correlation": None}, "not measured"),
        ({"capture": Capture(compression="JPEG")}, "compressed"),
        ({"method": "single-image"}, "One image"),
    ],
)
def test_a_processed_camera_has_no_gain(changes, reason):
    (figures,) = with_sensor_figures(Sensor().profile(**changes)).sensor
    assert figures.gain_dn_per_e is None
    assert reason in figures.unmeasured["gain_dn_per_e"]


@pytest.mark.parametrize("options", [{}, {"demosaic": True}, {"gamma": 2.0, "read_noise": 0.1}])
def test_a_calibration_has_a_gain_only_if_the_camera_is_bare(options):
    frames = SimulatedCamera(**options).frames(chart_scene(320, 240)[0], 6)
    gain = nb.calibrate(frames).sensor[1].gain_dn_per_e
    assert gain is None if options else gain.value == pytest.approx(0.25, rel=0.05)


def test_figures_in_electrons_follow_their_definitions():
    known = SensorFigures(
        black_level_dn=Figure(value=60),
        dark_noise_dn=Figure(value=3.2),
        saturation_dn=Figure(value=4060),
    )
    (figures,) = with_sensor_figures(Sensor().profile(sensor=[known])).sensor
    assert figures.read_noise_e.value == pytest.approx(np.sqrt(3.2**2 - 1 / 12) / 0.4)
    assert (figures.saturation_e.value, figures.max_snr.value) == pytest.approx((10_000, 100))
    threshold = 10_000 / figures.dynamic_range.value
    assert threshold / np.sqrt(8**2 + threshold) == pytest.approx(1)


def test_snr_of_photon_noise_is_the_root_of_the_electrons():
    levels, snr = snr_curve(nb.Profile.linear(0.5, 0, white_level=4095, channels=3))
    assert snr.shape == (len(levels), 3)
    assert snr[:, 1] == pytest.approx(np.sqrt(levels / 0.5))


def test_figures_are_described_with_their_limits():
    figures = SensorFigures(
        prnu=Figure(value=0.00433, error=0.00002), dsnu_dn=Figure(value=0.3, upper_limit=True)
    )
    described = [figures.describe(name) for name in ("prnu", "dsnu_dn", "max_snr")]
    assert described == ["0.433 ± 0.004%", "≤ 0.3 DN", "not measured"]
