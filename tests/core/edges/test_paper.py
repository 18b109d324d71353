import numpy as np
import pytest
from scipy import stats

import noisebench as nb
from noisebench.edges import allowance, score_edges
from tests.simulation import SimulatedCamera, chart_scene

PROFILE = nb.Profile.linear(0.25, 1.1, white_level=255, channels=3)
IMAGE = SimulatedCamera().capture(chart_scene(160, 120)[0])


@pytest.fixture(scope="module")
def allowances():
    """Eq. 13-15 at 99%, for each level."""
    mu, limits = 0.25 * np.arange(256)[:, None] + 1.1, np.arange(40)
    accepted = stats.skellam.cdf(limits, mu, mu) - stats.skellam.cdf(-limits, mu, mu)
    return (accepted <= 0.99).sum(axis=1) - 1


def test_the_edge_measure_follows_equations_16_to_18(allowances):
    x, limit = IMAGE.astype(float), allowances[IMAGE[1:-1, 1:-1]]
    across = (np.abs(x[1:-1, :-2] - x[1:-1, 2:]) - limit) / limit
    down = (np.abs(x[:-2, 1:-1] - x[2:, 1:-1]) - limit) / limit
    expected = (across.clip(0) + down.clip(0)).sum(axis=2)

    score = score_edges(IMAGE, PROFILE, method="paper")
    np.testing.assert_allclose(score.measure(0.99)[1:-1, 1:-1], expected, rtol=1e-5)
    np.testing.assert_array_equal(score.at(0.99).significant[1:-1, 1:-1], expected > 0)


def test_the_allowance_against_intensity(allowances):
    found = allowance(PROFILE, PROFILE.gray(range(256)), confidence=0.99, method="paper")
    np.testing.assert_array_equal(found[:, 1], allowances)


def test_as_printed_it_marks_several_times_its_promise():
    flat = SimulatedCamera().capture(np.full((200, 200, 3), 0.4))
    assert 0.04 < nb.detect_edges(flat, PROFILE, method="paper").significant.mean() < 0.08
