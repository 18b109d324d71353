"""Charts, and things that resemble one, seen from known viewpoints."""

import cv2
import numpy as np

from noisebench.chart.layout import GRID, PATCHES

COLORS = np.array(list(PATCHES.values()), float).reshape(4, 6, 3)
SIZE = (640, 480)


def to_bytes(levels):
    return np.clip(np.rint(levels), 0, 255).astype(np.uint8)


def add_noise(image, sigma, rng):
    return to_bytes(image + sigma * rng.standard_normal(image.shape, np.float32))


def card(colors=COLORS, *, gap=0.16, frame=35):
    """Patches on a card before a blotchy wall, and the centers of a 6×4 grid in its middle."""
    rows, columns = colors.shape[:2]
    pitch = min(40, 400 // rows, 560 // columns)
    wall = np.random.default_rng(0).integers(60, 200, (12, 16, 3), np.uint8)
    image = cv2.resize(wall, SIZE, interpolation=cv2.INTER_CUBIC)
    left, top, inset = 320 - columns * pitch // 2, 240 - rows * pitch // 2, round(gap * pitch / 2)
    image[top - 10 : top + rows * pitch + 10, left - 10 : left + columns * pitch + 10] = frame
    for row, column in np.ndindex(rows, columns):
        x, y = left + column * pitch, top + row * pitch
        image[y + inset : y + pitch - inset, x + inset : x + pitch - inset] = colors[row, column]
    return cv2.GaussianBlur(image, (0, 0), 0.7), (GRID - (3, 2)) * pitch + (319.5, 239.5)


def pitch_of(centers):
    grid = centers.reshape(4, 6, 2)
    steps = [np.linalg.norm(np.diff(grid, axis=axis), axis=2).mean() for axis in (0, 1)]
    return np.sqrt(np.prod(steps))


def worst_error(found, centers):
    """In pitches."""
    return np.linalg.norm(found - centers, axis=1).max() / pitch_of(centers)


def view(image, centers, rng, *, pitch=36, tilt=20):
    """The scene turned at random, perhaps mirrored, and tilted by `tilt` degrees."""
    scale, tilt = pitch / pitch_of(centers), np.radians(tilt)
    while scale < 0.5:
        image, centers, scale = cv2.pyrDown(image), centers / 2, scale * 2

    def turn():
        return np.vstack([cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1), (0, 0, 1)])

    def move(x, y):
        return np.array([(1, 0, x), (0, 1, y), (0, 0, 1)])

    lean = np.diag([rng.choice((-scale, scale)), scale * np.cos(tilt), 1])
    lean[2, 1] = np.sin(tilt) * scale / (12 * pitch)
    homography = move(320, 240) @ turn() @ lean @ turn() @ move(*-centers.mean(axis=0))
    seen = cv2.warpPerspective(image, homography, SIZE)
    return seen, cv2.perspectiveTransform(centers[None], homography)[0]


def _gray(image, centers, rng):
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), centers


def _linear(image, centers):
    """Linear light, 1 at the brightest patch."""
    light = (image / np.float32(255)) ** 2.2
    x, y = np.rint(centers).astype(int).T
    return light / light[y, x].mean(axis=1).max()


def _dark(image, centers, rng):
    return add_noise(3 + 16 * _linear(image, centers), 0.8, rng), centers


def _noisy(image, centers, rng):
    return add_noise(200 * _linear(image, centers) ** 0.45, 25, rng), centers


def _hot_pixels(image, centers, rng):
    dim = add_noise(8 + 120 * _linear(image, centers), 2, rng)
    dim[rng.random(dim.shape) < 0.002] = 255
    return dim, centers


def _overexposed(image, centers, rng):
    return to_bytes(3 * 255 * _linear(image, centers)), centers


def _cast(image, centers, rng):
    return add_noise(_linear(image, centers) * rng.permutation([240, 80, 10]), 1.5, rng), centers


def _mosaic(image, centers, rng):
    light = _linear(image, centers) * (0.5, 1, 0.6)
    pattern = rng.choice(["RGGB", "BGGR", "GRBG", "GBRG"])
    mosaic = rng.normal(200, 8, light.shape[:2])
    for site, color in enumerate(pattern):
        cell = np.s_[site // 2 :: 2, site % 2 :: 2]
        mosaic[cell] += 3000 * light[cell][..., "RGB".index(color)]
    return np.clip(mosaic, 0, 4095).astype(np.uint16), centers


def _blurred(image, centers, rng):
    return add_noise(cv2.GaussianBlur(image, (0, 0), 0.08 * pitch_of(centers)), 2, rng), centers


def _lit_from_one_side(image, centers, rng):
    across = (np.arange(SIZE[0]) - 320) / pitch_of(centers) / 6
    return to_bytes(image * (0.7 + 0.4 * np.clip(across, -1, 0.7))[:, None]), centers


def _covered(image, centers, rng):
    size = rng.uniform((1, 2), (2.5, 4)) * pitch_of(centers)
    ellipse = tuple(rng.choice(centers)), tuple(size), rng.uniform(0, 180)
    return cv2.ellipse(image.copy(), ellipse, rng.integers(0, 255, 3).tolist(), -1), centers


def _cut(image, centers, rng):
    left = int(np.quantile(centers[:, 0], 0.2))
    return image[:, left:], centers - (left, 0)


def _bowed(image, centers, rng):
    def sag(x):
        return 0.04 * (x - 320) ** 2 / pitch_of(centers)

    y, x = np.indices(image.shape[:2], np.float32)
    bowed = cv2.remap(image, x, np.float32(y - sag(x)), cv2.INTER_LINEAR)
    return bowed, centers + np.outer(sag(centers[:, 0]), (0, 1))


HARDSHIPS = {
    "mono": _gray,
    "linear, white at 16 DN": _dark,
    "noise of an eighth of white": _noisy,
    "0.2% hot pixels": _hot_pixels,
    "exposed three times too long": _overexposed,
    "color cast of 24:8:1": _cast,
    "undeclared mosaic": _mosaic,
    "out of focus": _blurred,
    "lit from one side": _lit_from_one_side,
    "partly covered": _covered,
    "a fifth outside the frame": _cut,
    "bowed": _bowed,
}
"""Each takes and returns an image and its patch centers."""


def _rows_reversed(rng):
    return np.stack([COLORS[0, ::-1], COLORS[1], COLORS[2, ::-1], COLORS[3]])


def _same_grays(rng):
    return np.vstack([rng.permutation(COLORS[:3].reshape(-1, 3)).reshape(3, 6, 3), COLORS[3:]])


def _larger_chart(rng):
    colors = rng.uniform(40, 250, (10, 14, 3))
    colors[1:5, 4:10] = COLORS
    return colors


LOOK_ALIKES = {
    "random colors": lambda rng: rng.uniform(50, 250, (*rng.integers(4, 9, 2), 3)),
    "the same colors shuffled": lambda rng: rng.permutation(COLORS.reshape(-1, 3)).reshape(4, 6, 3),
    "only the gray row in place": _same_grays,
    "two rows reversed": _rows_reversed,
    "the gray row on top": lambda rng: np.roll(COLORS, 1, axis=0),
    "inside a larger chart": _larger_chart,
    "step wedge": lambda rng: np.linspace(250, 50, 24).reshape(4, 6, 1),
    "tiles or keys": lambda rng: rng.uniform(150, 180, (5, 12, 1)),
    "checkerboard": lambda rng: 35 + 200 * (np.indices((7, 9)).sum(axis=0) % 2)[..., None],
}
"""Each gives the colors for a `card` that is no ColorChecker."""
