"""Cameras and scenes whose truth is known. They share no code with the demo camera."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy import stats

from noisebench.chart.layout import GRID, REFLECTANCES


def chart_scene(width=640, height=480):
    """Linear RGB from 0 to 1 of a chart before a gray wall, and its `(24, 2)` patch centers."""
    pitch = min(width / 8, height / 6)
    centers = (GRID - (3, 2)) * pitch + (width / 2, height / 2)
    scene = np.full((height, width, 3), 0.2, np.float32)

    def fill(center, half_width, half_height, color):
        x, y = center
        rows = slice(round(y - half_height * pitch), round(y + half_height * pitch))
        scene[rows, round(x - half_width * pitch) : round(x + half_width * pitch)] = color

    fill((width / 2, height / 2), 3.15, 2.15, 0.02)
    for center, color in zip(centers, REFLECTANCES, strict=True):
        fill(center, 0.42, 0.42, color * 0.9)
    return cv2.GaussianBlur(scene, (0, 0), 0.8), centers - 0.5


@dataclass
class SimulatedCamera:
    """Poisson photons, gain, read noise and rounding, then the processing that is asked for."""

    gain: float = 0.25  # DN per electron, before any shift
    read_noise: float = 1.0  # DN
    bits: int = 8
    black: float = 0.0
    shift: int = 0  # bits by which levels are moved up
    prnu: float = 0.0
    mono: bool = False
    bayer: str | None = None
    demosaic: bool = False
    gamma: float = 1.0
    seed: int = 0

    @cached_property
    def rng(self):
        return np.random.default_rng(self.seed)

    @property
    def white(self):
        return 2**self.bits - 1

    def capture(self, scene):
        """One frame of `scene`: linear light, 1 at the white level, `(H, W)` or `(H, W, 3)`."""
        light = self._through_filters(scene)
        if self.prnu:
            light = light * np.random.default_rng(99).normal(1, self.prnu, light.shape)
        electrons = self.rng.poisson(np.maximum(light, 0) * (self.white - self.black) / self.gain)
        level = self.gain * electrons + self.rng.normal(self.black, self.read_noise, light.shape)
        level = np.clip(level / self.white, 0, 1)
        if self.demosaic:
            code = getattr(cv2, f"COLOR_Bayer{self.bayer or 'RGGB'}2RGB")
            level = cv2.cvtColor(np.rint(level * 65535).astype(np.uint16), code) / 65535
        stored = np.rint(level ** (1 / self.gamma) * self.white)
        return stored.astype(np.uint8 if self.bits == 8 else np.uint16) << self.shift

    def frames(self, scene, count):
        return [self.capture(scene) for _ in range(count)]

    def variance(self, levels):
        """True temporal variance at stored `levels`, leaving out clipping at white."""
        assert not self.demosaic, "demosaiced pixels have no single variance"
        levels = np.asarray(levels, float) / 2**self.shift
        if self.gamma == 1:
            unrounded = self.gain * (levels - self.black) + self.read_noise**2
        else:
            unrounded = np.interp(levels, *self._coded_moments)
        return (unrounded + 1 / 12) * 4**self.shift

    @cached_property
    def _coded_moments(self):
        """Means and variances behind the gamma, summed over every count of electrons."""
        read = np.linspace(-5, 5, 41)
        moments = []
        for light in np.linspace(0, 1, 128) ** 3 * (self.white - self.black) / self.gain:
            counts = np.arange(max(int(light - 6 * light**0.5 - 3), 0), light + 6 * light**0.5 + 9)
            chances = np.outer(stats.poisson.pmf(counts, light), stats.norm.pdf(read))
            level = self.gain * counts[:, None] + self.black + self.read_noise * read
            coded = (level.clip(0) / self.white) ** (1 / self.gamma) * self.white
            mean = np.average(coded, weights=chances)
            moments.append((mean, np.average((coded - mean) ** 2, weights=chances)))
        return np.transpose(moments)

    def _through_filters(self, scene):
        if scene.ndim == 2:
            return scene
        if self.mono:
            return scene.mean(axis=2)
        if not (self.bayer or self.demosaic):
            return scene
        mosaic = np.empty(scene.shape[:2], scene.dtype)
        for index, color in enumerate(self.bayer or "RGGB"):
            cell = np.s_[index // 2 :: 2, index % 2 :: 2]
            mosaic[cell] = scene[cell][..., "RGB".index(color)]
        return mosaic
