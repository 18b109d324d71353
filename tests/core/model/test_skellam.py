import numpy as np
import pytest
from scipy import stats

from noisebench import NoisebenchError
from noisebench.model import skellam

MUS = np.geomspace(1e-3, 1e6, 120)


def test_parameters_recover_the_two_poisson_means():
    rng = np.random.default_rng(0)
    differences = rng.poisson(9, 200_000) - rng.poisson(4, 200_000)
    found = skellam.parameters(differences.mean(), differences.var())
    assert found == pytest.approx((9, 4), rel=0.02)


@pytest.mark.parametrize(
    ("mu1", "mu2"), [(0.05, 0.05), (1, 2), (900, 905), (1e4, 10), (1e10, 1e10)]
)
def test_pmf_agrees_with_scipy(mu1, mu2):
    k = np.rint(mu1 - mu2 + np.linspace(-4, 4, 9) * (mu1 + mu2) ** 0.5)
    np.testing.assert_allclose(skellam.pmf(k, mu1, mu2), stats.skellam.pmf(k, mu1, mu2), rtol=1e-3)


def test_pmf_with_one_count_absent_is_poisson():
    k = np.arange(-3, 40)
    np.testing.assert_allclose(skellam.pmf(k, 5, 0), stats.poisson.pmf(k, 5), atol=1e-9)


@pytest.mark.parametrize("rate", [0.5, 0.1, 0.01, 1e-6])
def test_allowance_is_the_smallest_that_keeps_the_promise(rate):
    allowance = skellam.allowance(MUS, false_rate=rate)
    assert (2 * stats.skellam.sf(allowance, MUS, MUS) <= rate).all()
    assert (2 * stats.skellam.sf(allowance - 1, MUS, MUS) > rate).all()


@pytest.mark.parametrize("rate", [0.1, 0.01, 1e-6])
def test_published_allowance_follows_equations_13_to_15(rate):
    def accepted(limit):
        return stats.skellam.cdf(limit, MUS, MUS) - stats.skellam.cdf(-limit, MUS, MUS)

    allowance = skellam.published_allowance(MUS, false_rate=rate)
    assert (accepted(allowance) <= 1 - rate).all()
    assert (accepted(allowance + 1) > 1 - rate).all()


@pytest.mark.parametrize("rate", [0, 1, float("nan")])
def test_an_impossible_rate_is_refused(rate):
    with pytest.raises(NoisebenchError, match="false rate"):
        skellam.allowance(3, false_rate=rate)
