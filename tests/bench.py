"""A bench with faults, before the simulated camera. It shares no code with the demo camera."""

from dataclasses import dataclass

import cv2
import numpy as np

EVERY_FAULT = {
    "flicker": 0.03,
    "bands": 0.03,
    "drift": 0.08,
    "repeats": 0.3,
    "blinking": 0.002,
    "exposure": 1.6,
    "shake": 0.4,
}
WORKING = np.linspace(0.10, 0.75, 27)
"""The shares of the range over which errors are stated."""


@dataclass
class Bench:
    """Sizes are shares of the light, of the frames or of the pixels, unless they say otherwise."""

    flicker: float = 0.0  # rms if `random`, else the amplitude
    bands: float = 0.0
    band_period: float = 97.0  # rows
    square_bands: bool = False
    random: bool = True  # flicker and the bands' phase jump, or run on evenly
    drift: float = 0.0
    exposure: float = 1.0
    shake: float = 0.0  # pixels rms
    blinking: float = 0.0
    blink_height: float = 0.3  # share of the range
    repeats: float = 0.0
    smoothing: float = 0.0  # weight of the previous frame
    row_noise: float = 0.0  # DN
    seed: int = 0

    def frames(self, camera, scene, count):
        rng = np.random.default_rng(self.seed + 1000)
        frames, state, blinkers = [], None, None
        for index in range(count):
            if frames and rng.random() < self.repeats:
                frames.append(frames[-1].copy())
                continue
            view = shifted(scene, *rng.normal(0, self.shake, 2)) if self.shake else scene
            light = self._light(index / (count - 1), index, len(scene), rng)
            frame = camera.capture(view * light.reshape(-1, *[1] * (scene.ndim - 1)))
            white = camera.white << camera.shift
            if self.row_noise or self.blinking or self.smoothing:
                level = frame.astype(np.float32)
                level.T[:] += rng.normal(0, self.row_noise, len(level))
                if blinkers is None:
                    blinkers = rng.choice(
                        level.size, round(self.blinking * level.size), replace=False
                    )
                level.flat[blinkers[rng.random(len(blinkers)) < 0.5]] += self.blink_height * white
                state = level if state is None else state + (1 - self.smoothing) * (level - state)
                frame = np.rint(state.clip(0, white)).astype(frame.dtype)
            frames.append(frame)
        return frames

    def truth(self, camera):
        """The frames' true variance, as a function of the level."""
        kept = (1 - self.smoothing) / (1 + self.smoothing)
        rounded_again = 1 / 12 if self.row_noise or self.smoothing else 0
        return lambda levels: (camera.variance(levels) + self.row_noise**2) * kept + rounded_again

    def _light(self, progress, index, rows, rng):
        swing = rng.normal() if self.random else np.sin(2.3 * index)
        phase = rng.uniform(0, 2 * np.pi) if self.random else 0.9 * index
        wave = np.sin(2 * np.pi * np.arange(rows) / self.band_period + phase)
        bands = 1 + self.bands * (np.sign(wave) if self.square_bands else wave)
        return self.exposure * (1 + self.flicker * swing) * (1 + self.drift * progress) * bands


def shifted(scene, x, y):
    matrix = np.array([[1, 0, x], [0, 1, y]], float)
    return cv2.warpAffine(scene, matrix, scene.shape[1::-1], borderMode=cv2.BORDER_REFLECT)


def textured_scene(width=640, height=480, seed=0, grain=1.5):
    """Linear RGB with no flat area: detail of `grain` pixels upon broad blotches."""
    rng = np.random.default_rng(seed)

    def blotches(sigma):
        field = cv2.GaussianBlur(rng.standard_normal((height, width, 3), np.float32), (0, 0), sigma)
        return field / field.std()

    return (0.88 / (1 + np.exp(0.6 - 1.5 * blotches(width / 25) - 0.3 * blotches(grain)))).astype(
        np.float32
    )


def worst_error(profile, truth):
    """Largest relative error of the variance from 10% to 75% of the range."""
    levels = profile.gray(WORKING * profile.white_level)
    return float(np.abs(profile.variance(levels) / truth(levels) - 1).max())
