"""The frames that are timed. The tests' simulator is too slow to make thousands of large ones."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

import cv2
import numpy as np

import noisebench as nb
from noisebench.kernels import in_bands, kernel
from tests.simulation import chart_scene

SIZES = {
    "640×480": (640, 480),
    "1600×1200": (1600, 1200),
    "1080p": (1920, 1080),
    "24 MP": (6000, 4000),
}

_WHITE = 65535
_FULL_WELL, _READ_NOISE = 2000, 4  # Electrons.
_COLOR_MATRIX = np.array([[1.6, -0.4, -0.2], [-0.3, 1.5, -0.2], [-0.1, -0.5, 1.6]])
_GAMMA = np.rint(255 * np.linspace(0, 1, _WHITE + 1) ** (1 / 2.2)).astype(np.uint8)
_NORMALS = np.random.default_rng(0).standard_normal(2**21, np.float32)


@dataclass(frozen=True)
class Case:
    size: str = "1080p"
    bits: int = 8
    layout: str = "RGB"  # Or "mono", or "Bayer".
    scene: str = "quiet"  # A chart on a wall; "busy": amid clutter; "no chart": clutter alone.
    curved: bool = False
    """A color matrix and a gamma, so that the noise depends on the color. Only for 8-bit RGB."""

    def __str__(self):
        return f"{self.size} {self.bits}-bit {self.layout}, {self.scene}" + self.curved * ", curved"

    @property
    def has_floors(self):
        return (self.size, self.bits, self.layout) == ("1080p", 8, "RGB")

    @property
    def bayer(self):
        return "RGGB" if self.layout == "Bayer" else None

    @property
    def pixels(self):
        width, height = SIZES[self.size]
        return width * height

    def frames(self, count):
        return list(islice(self.stream(), count))

    def stream(self):
        """Endless frames, each with noise of its own."""
        light, rng = self._light(), np.random.default_rng(1)
        while True:
            if self.curved:
                linear = _capture(light, np.uint16, rng)
                yield cv2.LUT(cv2.transform(linear, _COLOR_MATRIX), _GAMMA)
            else:
                yield _capture(light, f"uint{self.bits}", rng)

    @property
    def profile(self):
        """Measured, as a user's is."""
        return _measure(replace(self, size="640×480", scene="quiet"))

    def _light(self):
        """uint16, as the sensor's filters pass it."""
        width, height = SIZES[self.size]
        if self.scene == "quiet":
            light = _chart(width, height)
        else:
            light = cv2.copyMakeBorder(_clutter(), 0, height, 0, width, cv2.BORDER_REFLECT)
            light = light[:height, :width].copy()
        if self.scene == "busy":
            middle = np.s_[height // 4 : 3 * height // 4, width // 4 : 3 * width // 4]
            light[middle] = _chart(width // 2, height // 2)
        if self.curved:
            return cv2.transform(light, np.linalg.inv(_COLOR_MATRIX))
        if self.layout == "RGB":
            return light
        plane = light[..., 1].copy()
        if self.bayer:
            plane[::2, ::2], plane[1::2, 1::2] = light[::2, ::2, 0], light[1::2, 1::2, 2]
        return plane


@cache
def _measure(case):
    profile = nb.calibrate(case.frames(48), bayer=case.bayer)
    assert profile.depends_on_color == case.curved, f"{case} gave the wrong kind of profile"
    assert profile.is_linear != case.curved, f"{case} gave the wrong kind of profile"
    return profile


def _chart(width, height):
    scene, _ = chart_scene(640, round(640 * height / width))
    return cv2.resize((scene * _WHITE).astype(np.uint16), (width, height))


@cache
def _clutter():
    """Overlapping discs of every size and color, with a fine grain: edges everywhere."""
    rng, side = np.random.default_rng(2), 720
    canvas = np.full((side, side, 3), 0.2, np.float32)
    for radius in np.sort(3 / np.sqrt(rng.uniform(0.001, 1, 6000)))[::-1]:
        color = rng.uniform(0.15, 0.85) ** 2 * rng.uniform(0.5, 1, 3)
        cv2.circle(canvas, rng.integers(side, size=2).tolist(), int(radius), color.tolist(), -1)
    canvas *= rng.normal(1, 0.05, (side, side, 1))
    return (cv2.GaussianBlur(canvas, (0, 0), 0.8) * _WHITE).astype(np.uint16)


def _capture(light, dtype, rng):
    frame = np.empty(light.shape, dtype)
    sensor, stored = light.reshape(len(light), -1), frame.reshape(len(light), -1)
    starts = rng.integers(len(_NORMALS) - sensor.shape[1], size=len(light))
    white = np.float32(np.iinfo(dtype).max)
    in_bands(
        lambda top, end: _expose(
            sensor[top:end], _NORMALS, starts[top:end], white, stored[top:end]
        ),
        len(light),
    )
    return frame


@kernel
def _expose(light, normals, starts, white, stored):
    """Shot and read noise. Each row takes its random numbers from its own start in `normals`."""
    for y in range(len(light)):
        row, noise, out = light[y], normals[starts[y] :], stored[y]
        for x in range(len(row)):
            electrons = np.float32(row[x]) * np.float32(_FULL_WELL / _WHITE)
            electrons += np.sqrt(electrons + np.float32(_READ_NOISE**2)) * noise[x]
            level = electrons * (white / np.float32(_FULL_WELL)) + np.float32(0.5)
            out[x] = np.int32(min(max(level, np.float32(0)), white))
