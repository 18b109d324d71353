import numpy as np
import pytest

from noisebench.chart import Chart, find_chart, follow_chart
from noisebench.sources import read_image
from tests.core.chart.scenes import add_noise, card, worst_error


def test_a_still_chart_stays_the_same_object_through_noise():
    image, rng = card()[0], np.random.default_rng(0)
    chart = follow_chart(add_noise(image, 10, rng), None)
    assert chart is not None
    assert all(follow_chart(add_noise(image, 10, rng), chart) is chart for _ in range(20))


def test_slow_drift_does_not_add_up():
    image, centers = card()
    chart = find_chart(image)
    for shift in range(20):
        chart = follow_chart(np.roll(image, shift, axis=1), chart)
        assert worst_error(chart.centers, centers + np.array([shift, 0])) < 0.04


@pytest.mark.parametrize("shift", [(13, 7), (40, 0), (0, 40), (20, 20), (-150, 90)])
@pytest.mark.parametrize("channels", [slice(None), 1], ids=["RGB", "mono"])
def test_a_bump_even_of_one_whole_patch(shift, channels):
    image, centers = card()
    chart = follow_chart(np.roll(image[..., channels], shift, axis=(1, 0)), Chart(centers))
    assert worst_error(chart.centers, centers + shift) < 0.02


def test_a_chart_turned_upside_down_in_place():
    image, centers = card()
    chart = follow_chart(image[::-1, ::-1], Chart(centers))
    assert worst_error(chart.centers, centers[::-1]) < 0.02


def test_a_hand_comes_and_goes_and_then_the_chart_is_taken_away():
    image, centers = card()
    covered = image.copy()
    covered[:200, :280] = (90, 200, 90)
    chart = follow_chart(covered, Chart(centers))
    assert np.flatnonzero(~chart.visible).tolist() == [0, 1]
    assert follow_chart(image, chart).visible.all()
    assert follow_chart(np.full_like(image, 90), chart) is None


@pytest.mark.parametrize("shade", [0, 35, 180])
def test_a_card_sliding_across_does_not_drag_the_grid(shade):
    image, centers = card()
    chart, rng = Chart(centers), np.random.default_rng(0)
    for edge in range(440, 360, -4):
        image[:, edge:] = shade
        frame = add_noise(image, 2, rng)
        chart = follow_chart(frame, chart)
        assert worst_error(chart.centers, centers) < 0.2
        assert worst_error(find_chart(frame).centers, centers) < 0.2


def test_a_real_burst_is_steady_with_its_covered_patches_marked(data):
    first, *others = map(read_image, sorted((data / "chart-burst").glob("*.png")))
    chart = find_chart(first)
    assert not chart.visible[np.array([6, 7, 12]) - 1].any()
    assert chart.visible[np.array([2, 3, 5, 8, 10, 14, 15, 17, 20, 21, 22, 23]) - 1].all()
    assert all(follow_chart(frame, chart) is chart for frame in others)
