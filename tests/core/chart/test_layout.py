import numpy as np
import pytest

from noisebench.chart import Chart
from noisebench.errors import NoisebenchError

UPRIGHT = [(0, 0), (600, 0), (600, 400), (0, 400)]


def test_an_upright_chart_has_its_patches_at_even_steps():
    chart = Chart.from_corners(UPRIGHT)
    assert np.allclose(chart.centers[[0, 5, 23]], [(50, 50), (550, 50), (550, 350)])
    assert np.allclose(chart.boxes[0], [(25, 25), (75, 25), (75, 75), (25, 75)])
    assert chart.pitch == pytest.approx(100)


@pytest.mark.parametrize("order", [1, -1], ids=["plain", "mirrored"])
def test_corners_survive_perspective(order):
    corners = [(40, 30), (500, 90), (470, 300), (10, 420)][::order]
    assert np.allclose(Chart.from_corners(corners).corners, corners, atol=0.01)


@pytest.mark.parametrize(
    "corners",
    [
        [(0, 0), (600, 400), (600, 0), (0, 400)],
        [(0, 0), (600, 0), (100, 100), (0, 400)],
        [(0, 0), (600, 0), (600, 0), (0, 400)],
        [(0, 0), (100, 0), (200, 0), (300, 0)],
        [(0, 0), (600, 0), (600, 2), (0, 2)],
        [(5, 5)] * 4,
        [(np.nan, 0), *UPRIGHT[1:]],
        UPRIGHT[:3],
    ],
    ids=["crossed", "folded", "doubled", "in line", "sliver", "point", "NaN", "three"],
)
def test_corners_that_outline_no_chart_are_refused(corners):
    with pytest.raises(NoisebenchError, match="corners"):
        Chart.from_corners(corners)
