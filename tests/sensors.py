"""A sensor with every property that EMVA 1288 measures, and the profiles and sets that it gives."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from noisebench.model.capture import Capture
from noisebench.model.noise import ChannelNoise, Correlation, Point
from noisebench.model.profile import Profile


@dataclass
class Sensor:
    """12 bits; everything but `gain` (DN/e) and `black` (DN) is in electrons."""

    gain: float = 0.4
    black: float = 60.0
    read_noise: float = 8.0
    dsnu: float = 3.0
    prnu: float = 0.01
    shift: int = 0
    shape: tuple[int, int] = (120, 160)

    @cached_property
    def rng(self):
        return np.random.default_rng(0)

    @cached_property
    def patterns(self):
        return np.random.default_rng(1).standard_normal((2, *self.shape))

    def frames(self, electrons, count):
        offsets, gains = self.dsnu * self.patterns[0], 1 + self.prnu * self.patterns[1]
        charge = self.rng.poisson(electrons * gains, (count, *self.shape))
        levels = self.gain * self.rng.normal(charge + offsets, self.read_noise) + self.black
        return levels.round().clip(0, 4095).astype(np.uint16) << self.shift

    def profile(self, low=200, high=3000, **changes):
        """What a calibration between two levels would give, with its line exact."""
        step = 2**self.shift
        slope = self.gain * step
        dark = ((self.gain * self.read_noise) ** 2 + 1 / 12) * step**2
        levels = np.linspace(low, high, 8) * step
        variances = dark + slope * (levels - self.black * step)
        line = ChannelNoise(
            name="Y",
            slope=slope,
            intercept=dark - slope * self.black * step,
            slope_error=0.002 * slope,
            floor=1,
            measured=(levels[0], levels[-1]),
            points=[
                Point(level=level, variance=variance, error=0.004 * variance)
                for level, variance in zip(levels, variances, strict=True)
            ],
        )
        return Profile(
            method="scene",
            capture=Capture(size=self.shape[::-1], frames=10),
            white_level=4095 * step,
            step=step,
            noise=[line],
            correlation=Correlation(neighbors=0, frames=0),
        ).replace(**changes)

    def emva_set(self, folder, *, levels=50, brightest=1.1, filters=1.0, spatial=8):
        """Write a set up to `brightest` times the light that clips; return its descriptor."""
        full = (4095 - self.black) / self.gain
        points = [(share, 2) for share in np.linspace(0.01, brightest, levels)]
        lines = ["v 3.0", "n 12 {1} {0}".format(*self.shape)]
        for share, count in points + [(0.5, spatial)] * bool(spatial):
            for heading, light in ((f"b {share * 1e7} {share * 2e4}", 1), (f"d {share * 1e7}", 0)):
                lines.append(heading)
                for frame in self.frames(light * share * full * filters, count):
                    cv2.imwrite(str(folder / f"{len(lines)}.pgm"), frame)
                    lines.append(f"i {len(lines)}.pgm")
        (folder / "set.txt").write_text("\n".join(lines))
        return folder / "set.txt"
