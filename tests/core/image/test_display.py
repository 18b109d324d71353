import numpy as np
import pytest

from noisebench.image.display import Display, to_display
from noisebench.image.encoding import Encoding, Picture

RAMP = np.linspace(0, 1, 200) * np.ones((40, 1))


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_deep_levels_run_from_black_to_white_through_a_gamma(dtype):
    image = np.rint(RAMP * 4000 + 95).astype(dtype)
    shown = to_display(image, Encoding(None, 95, 4095))
    assert (shown.shape, shown.dtype) == ((40, 200, 3), np.uint8)
    np.testing.assert_allclose(shown[..., 1], 255 * RAMP ** (1 / 2.2), atol=1)


def test_a_mosaic_gets_its_colors():
    mosaic = np.tile(np.array([[20, 10], [200, 20]], np.uint8), (4, 4))
    assert to_display(mosaic, Encoding("GBRG"))[3, 3].tolist() == [200, 20, 10]


def test_balance_makes_a_green_mosaic_gray_and_leaves_highlights_white():
    mosaic = np.tile(np.array([[564, 1064], [1064, 464]], np.uint16), (40, 40))
    mosaic[:4, :4] = 4095
    shown = to_display(mosaic, Encoding("RGGB", 64, 4095), balance=True)
    assert np.ptp(shown[20, 20]) <= 2
    assert shown[1, 1].tolist() == [255] * 3


def test_a_dim_image_is_stretched_despite_a_hot_pixel():
    image = (500 + 40 * RAMP).astype(np.uint16)
    image[5, 5] = 60000
    shown = to_display(image, Encoding())
    assert shown[0, -1, 0] - shown[0, 0, 0] > 60


def test_nan_and_infinity_do_not_spoil_a_float_image():
    image = RAMP.astype(np.float32)
    image[0, :3] = np.nan, np.inf, -np.inf
    shown = to_display(image, Encoding())[..., 0]
    assert (shown[0, :3].tolist(), shown[9, 100]) == ([0, 255, 0], 187)


def test_a_stream_does_not_pump_but_follows_a_new_scene():
    stream, image = Display(), (1000 * RAMP).astype(np.uint16)

    def display(image):
        return stream.scale(Picture(image)).apply(image)

    first = display(image)
    image[0, 0] = 1100  # past 10 bits
    assert np.array_equal(display(image)[1:], first[1:])
    assert display(image * 3)[9, 100, 0] < 200
