import pytest

from noisebench import NoisebenchError, Profile
from noisebench.model.record import explained

RGB = Profile.linear(0.2, 1, white_level=255, channels=3)


@pytest.mark.parametrize(
    ("spatial", "cause"),
    [
        ({"ratios": [[1] * 9] * 3}, "10 ratios"),
        ({"ratios": [[1] * 10] * 3, "channels": [{}]}, "one entry per channel"),
        ({"channels": [{}]}, "per channel"),
        ({"channels": [{"temporal": 0}] * 3}, "greater than 0"),
        ({"pooling": [{"gains": [1, 1, 1], "correlations": [0.9, 0.9, -0.9]}]}, "no noise has"),
        ({"pooling": [{"gains": [1, 1, 1], "correlations": [0.5]}]}, "three entries"),
        ({"tail": [{"rate": 0.1, "score": 3}, {"rate": 0.01, "score": 2}]}, "scores must rise"),
        ({"tilt": {"levels": [90, 10], "factors": [1, 1]}}, "levels must rise"),
    ],
)
def test_impossible_values_are_refused(spatial, cause):
    with pytest.raises(NoisebenchError, match=cause), explained("Bad"):
        RGB.replace(spatial=spatial)
