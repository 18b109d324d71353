"""Lines, curves and patches as a profile stores them."""

import numpy as np
import pytest
from pydantic import ValidationError
from scipy.interpolate import RegularGridInterpolator

from noisebench.model.curve import Curve
from noisebench.model.noise import ChannelNoise, Correlation
from noisebench.model.patches import PatchChannel

CURVE = Curve(levels=(0, 100, 255), variances=(9, 4, 1), errors=(0.1, 0.02, 0.05))
LINE = ChannelNoise(name="Y", slope=0.5, intercept=2, slope_error=0.01, floor=2)


def test_tints_are_interpolated_between_colors_and_held_outside():
    rng = np.random.default_rng(0)
    tints, colors = rng.uniform(0.5, 2, (9, 9, 9)), rng.uniform(-20, 280, (50, 4, 3))
    factors = RegularGridInterpolator([np.linspace(0, 255, 9)] * 3, tints)(colors.clip(0, 255))
    tinted = CURVE.replace(tints=tints.ravel().tolist())
    np.testing.assert_allclose(tinted.variance(colors, 1), CURVE.variance(colors, 1) * factors)
    assert tinted.variance(colors[0, 0], 1) == tinted.variance(colors, 1)[0, 0]


@pytest.mark.parametrize("noise", [LINE, LINE.replace(curve=CURVE)])
def test_widening_adds_a_share_of_the_variance_to_the_error(noise):
    levels = np.array([[0.0], [100.0]])
    expected = np.hypot(noise.error(levels, 0), 0.03 * noise.variance(levels, 0))
    np.testing.assert_allclose(noise.widened(0.03).error(levels, 0), expected)


@pytest.mark.parametrize(
    ("record", "changes"),
    [
        (CURVE, {"levels": (0, 100, 100)}),
        (CURVE, {"variances": (9, 4)}),
        (CURVE, {"tints": (1, 1)}),
        (LINE, {"measured": (200, 20)}),
        (LINE, {"error_covariance": 1}),
        (LINE, {"curve": CURVE.replace(tints=(1,) * 729)}),
        (Correlation(neighbors=0), {"frames": 1.5}),
        (PatchChannel(mean=9, mu1=1, mu2=1, error=0), {"mu1": -3}),
    ],
)
def test_impossible_values_are_refused(record, changes):
    with pytest.raises(ValidationError):
        record.replace(**changes)
