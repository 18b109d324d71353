import cv2
import numpy as np
import pytest

import noisebench as nb
from noisebench.measure.merge import merge
from noisebench.measure.sensor import add_dark, add_flat, calibrate_emva
from tests.sensors import Sensor


def measured(descriptor, **options):
    with nb.open_source(descriptor) as source:
        return calibrate_emva(source, **options)


def test_the_reference_set_gives_its_published_figures(data):
    (figures,) = measured(data / "emva-ccd" / "EMVA1288_Data.txt").sensor
    assert figures.gain_dn_per_e.value == pytest.approx(0.28077, rel=0.01)
    assert figures.dark_noise_dn.value == pytest.approx(3.0734, rel=0.01)
    assert figures.saturation_e.value == pytest.approx(13_973, rel=0.05)
    assert figures.prnu.value == pytest.approx(0.00433, rel=0.05)


def test_the_stated_precision_covers_a_real_sensors_bend(data, tmp_path):
    profile = measured(data / "emva-ccd" / "EMVA1288_Data.txt")
    pair = (data / "emva-ccd").rglob("b_006_*")
    first, second = (cv2.imread(path, cv2.IMREAD_UNCHANGED).astype(float) for path in pair)
    miss = 1 - profile.variance(first.mean()) / (np.var(first - second) / 2)
    assert 0.02 < miss < profile.precision + 0.001
    assert measured(Sensor().emva_set(tmp_path)).precision < 0.015


@pytest.mark.parametrize("shift", [0, 4])
def test_a_whole_set_gives_every_figure(tmp_path, shift):
    (figures,) = measured(Sensor(shift=shift).emva_set(tmp_path)).sensor
    assert not figures.unmeasured
    assert figures.gain_dn_per_e.value == pytest.approx(0.4 * 2**shift, rel=0.01)
    assert figures.read_noise_e.value == pytest.approx(8, rel=0.01)
    assert figures.saturation_e.value == pytest.approx(4035 / 0.4, rel=0.05)
    assert (figures.prnu.value, figures.dsnu_e.value) == pytest.approx((0.01, 3), rel=0.03)


def test_each_color_of_a_mosaic_saturates_at_its_own_exposure(tmp_path):
    filters = np.tile([[0.5, 1], [1, 0.8]], (60, 80))
    descriptor = Sensor().emva_set(tmp_path, brightest=1.35, filters=filters)
    with pytest.raises(nb.NoisebenchError, match="bayer"):
        measured(descriptor)
    red, *others = measured(descriptor, bayer="RGGB").sensor
    assert [f.gain_dn_per_e.value for f in (red, *others)] == pytest.approx([0.4] * 4, rel=0.015)
    assert [f.saturation_e.value for f in others] == pytest.approx([4035 / 0.4] * 3, rel=0.07)
    assert red.saturation_e is None


def test_what_a_set_lacks_stays_unmeasured(tmp_path):
    (figures,) = measured(Sensor().emva_set(tmp_path, levels=8, brightest=0.8, spatial=0)).sensor
    assert figures.gain_dn_per_e.value == pytest.approx(0.4, rel=0.02)
    assert "not observed" in figures.unmeasured["dynamic_range"]
    assert "spatial point" in figures.unmeasured["prnu"]


def test_clipped_dark_points_give_no_dark_figures(tmp_path):
    (figures,) = measured(Sensor(black=0).emva_set(tmp_path, levels=10)).sensor
    assert "clipped" in figures.unmeasured["dark_noise_dn"]


def test_a_tone_curve_gives_no_gain(tmp_path):
    descriptor = Sensor().emva_set(tmp_path, levels=15)
    for path in tmp_path.glob("*.pgm"):
        coded = 4095 * (cv2.imread(str(path), cv2.IMREAD_UNCHANGED) / 4095) ** 0.45
        cv2.imwrite(str(path), coded.round().astype(np.uint16))
    assert measured(descriptor).sensor[0].gain_dn_per_e is None


def test_the_same_frames_give_the_same_figures_step_by_step(data):
    def frames(pattern):
        return [nb.read_image(path) for path in sorted((data / "emva-ccd/images").glob(pattern))]

    merged = merge(nb.calibrate(frames(f"b_{level:03}_*")) for level in (3, 12, 24))
    (figures,) = add_flat(add_dark(merged, frames("d_s_*")), frames("b_s_*")).sensor
    assert figures.gain_dn_per_e.value == pytest.approx(0.28077, rel=0.02)
    assert figures.dark_noise_dn.value == pytest.approx(3.0734, rel=0.01)
    assert figures.prnu.value == pytest.approx(0.00433, rel=0.05)
