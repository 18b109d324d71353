import json

import cv2
import numpy as np
import pytest

from noisebench.chart import find_chart
from noisebench.errors import NoisebenchError
from tests.core.chart import scenes
from tests.core.chart.scenes import HARDSHIPS, LOOK_ALIKES, add_noise, card, view, worst_error
from tests.simulation import SimulatedCamera, chart_scene

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize(("pitch", "tilt"), [(10, 0), (20, 30), (40, 60), (60, 10)])
@pytest.mark.parametrize("seed", range(4))
def test_any_turn_mirror_tilt_and_size(pitch, tilt, seed):
    rng = np.random.default_rng([pitch, seed])
    image, centers = view(*card(), rng, pitch=pitch, tilt=tilt)
    chart = find_chart(add_noise(image, 2, rng))
    assert worst_error(chart.centers, centers) < 0.05
    assert chart.visible.all()


@pytest.mark.parametrize("hardship", HARDSHIPS)
@pytest.mark.parametrize("seed", range(3))
def test_hard_conditions(hardship, seed):
    rng = np.random.default_rng(seed)
    image, centers = HARDSHIPS[hardship](*view(*card(), rng), rng)
    assert worst_error(find_chart(image).centers, centers) < 0.12


@pytest.mark.parametrize(("gap", "frame"), [(0.05, 20), (0.35, 20), (0.16, 255), (0.16, 52)])
def test_other_makes_of_card(gap, frame):
    image, centers = card(gap=gap, frame=frame)
    chart = find_chart(image)
    assert worst_error(chart.centers, centers) < 0.03
    assert chart.visible.all()


@pytest.mark.parametrize("name", LOOK_ALIKES)
@pytest.mark.parametrize("seed", range(2))
def test_look_alikes_are_no_chart(name, seed):
    rng = np.random.default_rng(seed)
    image = add_noise(view(*card(LOOK_ALIKES[name](rng)), rng)[0], 2, rng)
    assert find_chart(image) is None
    assert find_chart(image[..., 1]) is None


@pytest.mark.parametrize("bayer", ["RGGB", "BGGR", "GRBG", "GBRG"])
def test_mosaics_declared_or_not(bayer):
    scene, centers = chart_scene()
    mosaic = SimulatedCamera(bits=12, black=256, bayer=bayer).capture(scene * (0.5, 1, 0.6))
    assert worst_error(find_chart(mosaic, bayer=bayer).centers, centers) < 0.02
    assert worst_error(find_chart(mosaic).centers, centers) < 0.02


@pytest.mark.parametrize(
    ("dtype", "scale"),
    [(np.uint16, 200), (np.int16, 1), (np.int64, 1e6), (np.float16, 1), (np.float64, 1e-9)],
)
def test_any_dtype_and_scale(dtype, scale):
    image, centers = card()
    assert worst_error(find_chart((image * float(scale)).astype(dtype)).centers, centers) < 0.02


@pytest.mark.parametrize("channels", [slice(None), 1], ids=["RGB", "mono"])
def test_float_with_nan_infinity_and_a_blinding_lamp(channels):
    scene, centers = chart_scene()
    scene[:40] = 1e4
    spoiled = np.random.default_rng(0).choice(scene.size, 900)
    scene.flat[spoiled] = [np.nan, np.inf, -np.inf] * 300
    assert worst_error(find_chart(scene[..., channels]).centers, centers) < 0.03


def test_red_and_blue_swapped():
    image, centers = card()
    assert worst_error(find_chart(image[..., ::-1]).centers, centers) < 0.02


def test_covered_and_cut_patches_are_placed_but_not_visible():
    image, centers = card()
    (left, top), (right, bottom) = np.int32(centers[[1, 8]])
    image[: bottom + 20, left - 20 : right + 20] = (90, 160, 230)
    image[top + 120 : top + 140, left - 20 : left + 20] = 0
    chart = find_chart(image[:, : int(centers[5, 0])])
    assert worst_error(chart.centers, centers) < 0.05
    assert np.flatnonzero(~chart.visible).tolist() == [1, 2, 5, 7, 8, 11, 17, 19, 23]


def test_two_columns_are_too_few():
    image, centers = card()
    assert find_chart(image[:, : int(centers[1, 0]) + 22]) is None


def test_a_chart_that_fills_the_frame_of_a_large_image():
    image = cv2.resize(card()[0][160:320, 200:440], None, fx=15, fy=15)
    assert worst_error(find_chart(image).centers, scenes.GRID * 600 - 0.5) < 0.02


@pytest.mark.parametrize("shape", [(1, 1), (3, 900, 3), (24, 24), (30, 40000), (300, 400, 3)])
def test_blank_noisy_and_oddly_shaped_images_hold_no_chart(shape):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    for image in (noise, noise * 0, np.full(shape, np.nan)):
        assert find_chart(image) is None


def test_a_path(tmp_path):
    image, centers = card()
    cv2.imwrite(tmp_path / "chart.png", image[..., ::-1])
    assert worst_error(find_chart(tmp_path / "chart.png").centers, centers) < 0.02


@pytest.mark.parametrize(
    ("image", "bayer", "cause"),
    [
        (np.zeros(9), None, "not an image"),
        (np.zeros((64, 64)), "RGB", "not a Bayer pattern"),
        (np.zeros((64, 64, 3)), "RGGB", "not a mosaic"),
        ("missing.png", None, "missing.png"),
    ],
)
def test_bad_arguments_name_the_cause(image, bayer, cause):
    with pytest.raises(NoisebenchError, match=cause):
        find_chart(image, bayer=bayer)


def test_real_photographs(data):
    labels = json.loads((data / "charts" / "truth.json").read_text())
    for name, label in labels.items():
        chart = find_chart(data / "charts" / name, bayer=label["bayer"])
        assert (chart is None) == (label["centers"] is None), name
        assert chart is None or worst_error(chart.centers, np.array(label["centers"])) < 0.15, name


def test_a_raw_passport_is_found_below_its_other_page(data):
    chart = find_chart(data / "formats" / "canon_kissx4_passport.dng")
    (left, top), (right, bottom) = chart.centers[[0, 23]]
    assert (right - left, bottom - top) == pytest.approx((5 * chart.pitch, 3 * chart.pitch), 0.1)
    assert chart.visible.all()
