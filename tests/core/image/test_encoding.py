import numpy as np
import pytest

from noisebench.image.encoding import infer_step, infer_white

RNG = np.random.default_rng(0)
BRIGHT = RNG.normal(3000, 800, (60, 80)).clip(0, 4095).astype(np.uint16)
DIM = RNG.normal(100, 4, (60, 80)).astype(np.uint16)


@pytest.mark.parametrize(
    ("image", "step", "white"),
    [
        ((BRIGHT >> 4).astype(np.uint8), 1, 255),
        (BRIGHT >> 4, 1, 255),
        (BRIGHT >> 2, 1, 1023),
        (BRIGHT, 1, 4095),
        (DIM, 1, 1023),
        (BRIGHT << 4, 16, 65520),
        (DIM << 4, 16, 65520),
        (DIM << 2, 4, 65532),
        (BRIGHT >> 2 << 2, 4, 4092),
        (BRIGHT << 4 | 15, 16, 65535),
        (np.where(BRIGHT == 4095, 65535, BRIGHT << 4).astype(np.uint16), 16, 65535),
        (BRIGHT << 4 | BRIGHT >> 8, 65535 / 4095, 65535),
        (np.rint((BRIGHT >> 2) / 1023 * 65535).astype(np.uint16), 65535 / 1023, 65535),
        ((BRIGHT >> 4) * 257, 257, 65535),
        (np.full((8, 8), 1024, np.uint16), 1, 4095),
        (np.tile(np.array([1000, 3000], np.uint16), (8, 4)), 1, 4095),
        (np.array([[0.5, np.nan], [np.inf, 0.1]], np.float32), 0, 1),
    ],
)
def test_step_and_white(image, step, white):
    assert (infer_step(image), infer_white(image)) == (step, white)


@pytest.mark.parametrize(
    ("levels", "white"), [((3, 201), 255), ((3, 3400), 4095), ((0, 1), 1), ((0.5, 7.25), 7.25)]
)
def test_codes_converted_to_float_keep_the_white_of_their_depth(levels, white):
    assert infer_white(np.float32([levels])) == white
