import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import noisebench as nb
from noisebench import kernels
from noisebench.edges import METHODS, allowance, canny, false_edge_count, score_edges
from noisebench.image.channels import MOSAIC
from noisebench.sources import write_image
from tests.edge_scenes import f_score
from tests.simulation import SimulatedCamera, chart_scene

RGB = nb.Profile.linear(0.25, 1.08, white_level=255, channels=3)
MONO = nb.Profile.linear(0.25, 1.08, white_level=255, channels=1)
BAYER = MONO.replace(bayer="GRBG", noise=[MONO.noise[0].replace(name=name) for name in MOSAIC])
SCENE, CENTERS = chart_scene(320, 240)
IMAGE = SimulatedCamera().capture(SCENE)
each_method = pytest.mark.parametrize("method", METHODS)


@each_method
def test_the_same_levels_give_the_same_edges(method, tmp_path):
    expected = nb.detect_edges(IMAGE, RGB, method=method)
    write_image(tmp_path / "chart.png", IMAGE)
    reversed_view = np.ascontiguousarray(IMAGE[..., ::-1])[..., ::-1]
    for same in (
        IMAGE.astype(np.uint16),
        IMAGE.astype(float),
        reversed_view,
        tmp_path / "chart.png",
    ):
        np.testing.assert_array_equal(nb.detect_edges(same, RGB, method=method).mask, expected.mask)


@each_method
def test_the_number_of_cores_does_not_matter(method, monkeypatch):
    image, masks = np.tile(IMAGE, (4, 1, 1)), []
    for cores in (1, 3):
        monkeypatch.setattr(kernels, "CORES", cores)
        masks.append(nb.detect_edges(image, RGB, method=method).mask)
    np.testing.assert_array_equal(*masks)


@pytest.mark.parametrize("method", ["contour", "pixel"])
def test_floats_from_0_to_1(method):
    unit = nb.Profile.linear(0.25 / 255, 1.08 / 255**2, white_level=1, channels=3)
    found, expected = (
        nb.detect_edges(*each, confidence=0.9999, method=method).mask
        for each in ((IMAGE / 255, unit), (IMAGE, RGB))
    )
    assert f_score(found, expected) > 0.99


@each_method
def test_a_higher_confidence_marks_less(method):
    score = score_edges(IMAGE, RGB, method=method)
    low, high = score.at(0.9), score.at(0.999999)
    assert not (high.significant & ~low.significant).any()
    assert not (low.mask & ~low.significant).any()
    assert 0 < high.significant.sum() < low.significant.sum()
    assert low.significant[score.measure(0.9) > 0].all()


@each_method
def test_a_mosaic_is_compared_color_by_color(method):
    scene = np.full((120, 160, 3), (0.6, 0.3, 0.1))
    scene[:, 81:] *= 0.5
    edges = nb.detect_edges(
        SimulatedCamera(bayer="GRBG").capture(scene), BAYER, confidence=0.9999, method=method
    )
    assert edges.mask.shape == (120, 160)
    assert np.mean(edges.mask[:, 79:83].sum(axis=1) == 1) > 0.9
    assert edges.significant[:, :70].mean() < 0.002


@pytest.mark.parametrize("method", ["pixel", "paper"])
@pytest.mark.parametrize("profile", [RGB, BAYER], ids=["RGB", "mosaic"])
def test_inspection_explains_each_decision(method, profile):
    score = score_edges(SimulatedCamera(bayer=profile.bayer).capture(SCENE), profile, method=method)
    significant = score.at(0.9).significant
    for x, y in np.ndindex(40, 5):
        readings = score.inspect(x, y, 0.9).values()
        assert any(each.difference > each.allowance for each in readings) == significant[y, x]


def test_inspection_of_a_contour_reads_the_step():
    image = np.full((60, 80, 3), 60, np.uint8)
    image[:, 40:, 1] = 100
    score = score_edges(image, RGB)
    assert score.inspect(40, 30, 0.99)["G"].difference == pytest.approx(40, rel=0.05)
    assert score.inspect(40, 30, 0.99)["G"].allowance < 20
    assert score.inspect(79, 59, 0.99)["G"].difference == pytest.approx(0, abs=1e-6)
    with pytest.raises(nb.NoisebenchError, match="outside"):
        score.inspect(80, 0, 0.99)


@pytest.mark.parametrize("method", ["contour", "pixel"])
def test_steps_are_found_from_about_the_allowance_up(method):
    limit = allowance(MONO, 100, confidence=0.999, method=method)
    for share, found in ((0.5, False), (1.7, True)):
        image = np.full((64, 200), 100, np.float32)
        image[:, 100:] += share * limit
        assert nb.detect_edges(image, MONO, confidence=0.999, method=method).mask.any() == found


@given(
    st.integers(6, 40),
    st.integers(6, 40),
    st.sampled_from(METHODS),
    st.sampled_from([RGB, MONO, BAYER]),
)
def test_any_small_size_finds_a_plain_step(height, width, method, profile):
    image = np.full((height, width, 3), 30, np.uint8)
    image[:, width // 2 :] = 220
    edges = nb.detect_edges(image if profile is RGB else image[..., 0], profile, method=method)
    assert edges.mask.shape == edges.significant.shape == (height, width)
    assert edges.mask[:, width // 2 - 2 : width // 2 + 2].any(axis=1).all()


@each_method
def test_pixels_that_are_no_numbers_spoil_nothing_else(method):
    image = IMAGE.astype(np.float32)
    image[5, 5], image[9, 9] = np.nan, np.inf
    found, expected = (nb.detect_edges(each, RGB, method=method).mask for each in (image, IMAGE))
    assert f_score(found, expected) > 0.99


def test_false_edges_are_counted_on_visible_patches():
    edges = nb.detect_edges(IMAGE, RGB, confidence=0.9, method="pixel")
    marked, flat = false_edge_count(edges, nb.Chart(CENTERS, np.arange(24) < 12))
    assert flat == pytest.approx(12 * 21**2, rel=0.1)
    assert marked / flat == pytest.approx(0.1, rel=0.2)


def test_canny_thresholds_are_sobel_lengths():
    image = np.zeros((20, 20, 3), np.uint8)
    image[:, 10:, 2] = 10
    assert canny(image, sigma=0, low=20, high=39).sum() == 20
    assert not canny(image, sigma=0, low=20, high=41).any()


@pytest.mark.parametrize(
    ("image", "profile", "options", "cause"),
    [
        (IMAGE, RGB, {"confidence": 99}, "0.99 for 99%"),
        (IMAGE, RGB, {"confidence": 1}, "confidence"),
        (IMAGE, RGB, {"confidence": float("nan")}, "confidence"),
        (IMAGE, RGB, {"confidence": "high"}, "confidence"),
        (IMAGE, RGB, {"method": "sobel"}, "contour, pixel, paper"),
        (IMAGE, "camera.json", {}, "Profile.load"),
        (IMAGE, MONO, {}, "channels"),
        (IMAGE.astype(np.uint16) * 16, RGB, {}, "white level"),
        (IMAGE[:2], RGB, {}, "too small"),
    ],
)
def test_bad_input_is_refused_with_its_cause(image, profile, options, cause):
    with pytest.raises(nb.NoisebenchError, match=cause):
        nb.detect_edges(image, profile, **options)
