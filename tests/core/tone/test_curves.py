import math

import numpy as np
import pytest

from noisebench import Gamma, Hill, Log, NoisebenchError, tone_map
from tests.core.tone.scenes import gaussian

RAMP = np.arange(256, dtype=np.uint8)[None]
X = RAMP / 255


@pytest.mark.parametrize(
    ("curve", "expected"),
    [
        (Gamma(3), np.cbrt(X)),
        (Log(50), np.log(1 + 50 * X) / np.log(51)),
        (Hill(0.2, 2), X**2 / (X**2 + 0.04) * 1.04),
        (np.sqrt, X**0.5),
        (math.sqrt, X**0.5),
        (lambda x: 2 * x if x < 0.5 else 1, np.minimum(2 * X, 1)),
        (lambda x: np.multiply(x, x, out=x), X**2),
    ],
)
def test_without_compensation_the_output_is_the_curve(curve, expected):
    plain = tone_map(RAMP, gaussian(8), curve, compensation="none", dtype=float)
    np.testing.assert_allclose(plain, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("curve", "cause"),
    [
        (lambda x: 1 - x, "falls"),
        (lambda x: 4 * x * (1 - x), "falls at x = 0.50"),
        (lambda x: 255 * x, "leaves"),
        (np.log, "leaves"),
        (lambda x: x / x, "leaves"),
        (lambda x: 0.5, "flat"),
        (math.log, "cannot be evaluated"),
        (3, "cannot be evaluated"),
        (Gamma, "cannot be evaluated"),
    ],
)
def test_refuses_what_is_no_tone_curve(curve, cause):
    with pytest.raises(NoisebenchError, match=cause):
        tone_map(RAMP, gaussian(8), curve)


@pytest.mark.parametrize("kind", [Gamma, Log, Hill])
@pytest.mark.parametrize("value", [0, -1, math.nan, math.inf, "3"])
def test_refuses_impossible_parameters(kind, value):
    with pytest.raises(NoisebenchError, match="above 0"):
        kind(value)
