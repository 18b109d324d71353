"""The `contour` method: outlines, from evidence pooled over channels, scales and lengths."""

import math
from dataclasses import dataclass
from functools import lru_cache, partial

import cv2
import numpy as np

from noisebench.edges.base import Edges, EdgeScore, Reading, false_rate
from noisebench.edges.chains import link
from noisebench.edges.fusion import COARSEST_FLOOR, HANDOVERS, NOISE_ENERGY, fuse
from noisebench.edges.gradients import CELL, Energy, gradient_energy
from noisebench.edges.pyramid import halve
from noisebench.edges.rows import Pixels, window_about
from noisebench.edges.scales import SCALES, Scale
from noisebench.edges.surround import Surround, shading
from noisebench.edges.table import Table, spatial_variance, tabulate
from noisebench.image.arrays import FloatArray, Image
from noisebench.image.channels import RGB
from noisebench.image.display import demosaic
from noisebench.model.profile import Profile

# glibc returns freed memory to the system unless it has seen a large block freed. Faulting it back
# in for each frame costs half as much again as all the arithmetic.
np.empty(31 * 2**20, np.uint8)


@dataclass(eq=False)
class ContourScore(EdgeScore):
    def __post_init__(self) -> None:
        self._pixels = self._interpolated()
        self._scores, self._variances = self._evidence()

    def at(self, confidence: float) -> Edges:
        rate = false_rate(confidence)
        return link(self._scores, significant=_significant(rate), evidence=_enough(rate))

    def measure(self, confidence: float) -> FloatArray:
        limit = np.float32(_significant(false_rate(confidence)))
        return np.asarray(np.sqrt(np.maximum(np.abs(self._scores) / limit, 1)) - 1)

    def _inspect(self, x: int, y: int, rate: float) -> dict[str, Reading]:
        """The step in each channel, at the scale where one stands out most."""
        readings = []
        for scale, variances in zip(SCALES, self._variances, strict=True):
            taps = scale.full_size
            window = window_about(self._pixels, x, y, len(taps) // 2)
            steps = np.hypot(*(np.tensordot(each, window) for each in (taps, taps.T)))
            limits = _limit(scale, variances[:, y // CELL, x // CELL], len(variances), rate)
            readings.append((steps / scale.step_response, limits))
        steps, limits = max(readings, key=lambda each: np.sum((each[0] / each[1]) ** 2))
        names = RGB if self.bayer else self.profile.channels
        return {
            name: Reading(float(step), float(limit))
            for name, step, limit in zip(names, steps, limits, strict=True)
        }

    def _interpolated(self) -> Image:
        """Mono or RGB. Each color of a mosaic is interpolated from its own pixels alone."""
        if self.bayer is None:
            return self.image
        if self.image.dtype.kind != "f":
            return demosaic(self.image, self.bayer)
        code = np.float32(self.white / 65535)
        codes = np.rint(self.image / code).clip(0, 65535).astype(np.uint16)
        return demosaic(codes, self.bayer) * code

    def _evidence(self) -> tuple[FloatArray, list[FloatArray]]:
        """The score map, and per scale the variance that each cell's gradients were held to."""
        pyramid = [Pixels.of(self._pixels)]
        for _ in SCALES[1:]:
            pyramid.append(halve(pyramid[-1]))
        planes = pyramid[-1].values[..., 0]
        slopes = shading(planes)
        levels: Image = np.array([cv2.pyrDown(each) for each in planes])
        pixel_noise = _noise_table(self.profile, self.white).at(levels)
        gains, whitenings = zip(*_gradient_noise(self.profile), strict=True)
        noise = [gain[:, None, None] * pixel_noise for gain in gains]

        def energy(octave: int, variance: FloatArray) -> Energy:
            scale, whitening = SCALES[octave], whitenings[octave]
            return gradient_energy(pyramid[octave], scale, variance, whitening, slopes)

        # The coarser scales are taken against noise alone first, since they reveal the surround.
        coarser = [energy(octave, noise[octave]) for octave in (1, 2)]
        sensitivities = [(1 / each).sum(axis=0) for each in noise[1:]]
        banding = _banding(pixel_noise, self.profile.step)
        surround = Surround.of(coarser, sensitivities, levels.mean(axis=0), slopes, banding)
        variances = [surround.variance(*each) for each in zip(noise, SCALES, strict=True)]
        for each, before, after in zip(coarser, sensitivities, variances[1:], strict=True):
            each.scale_by((1 / after).sum(axis=0) / before)
        return fuse([energy(0, variances[0]), *coarser], len(planes)), variances


def allowance(profile: Profile, levels: FloatArray, rate: float) -> FloatArray:
    """The faintest long step in one channel that is significant on a plain surface, DN."""
    count = len(profile.channels)
    variances = np.stack([_pixel_noise(profile, levels, c) for c in range(count)], axis=-1)
    gains, _ = _gradient_noise(profile)[-1]
    gradients = variances * (gains[[0, 1, 1, 2]] if profile.bayer else gains)
    return _limit(SCALES[-1], gradients, len(gains), rate)


def _significant(rate: float) -> float:
    """A score that under half of `rate` of flat pixels reach, by simulation."""
    return float(max(0.9, 0.16 * (-math.log(rate)) ** 1.68))


def _enough(rate: float) -> float:
    """The evidence that a chain needs, to keep chains in noise under the other half of `rate`."""
    return float(3.3 * (-math.log(rate)) ** 1.2)


def _limit(scale: Scale, variance: FloatArray, channels: int, rate: float) -> FloatArray:
    """The step in DN, in one channel whose gradient has `variance`, that `scale` alone finds."""
    floor = (*(rule.floor for rule in HANDOVERS), COARSEST_FLOOR)[scale.octave]
    weight = math.prod(rule.weight for rule in HANDOVERS[: scale.octave])
    energy = NOISE_ENERGY[channels][1] * (floor + _significant(rate) / weight)
    return np.asarray(np.sqrt(energy * variance) / scale.step_response)


def _banding(variance: FloatArray, step: float) -> FloatArray:
    """Variance of the false steps, DN², that rounding makes where no noise dithers it."""
    return np.asarray(2 * np.maximum(step**2 - 2 * variance.mean(axis=0), 0))


def _pixel_noise(profile: Profile, levels: FloatArray, channel: int) -> FloatArray:
    """The variance that gradients are held to, DN²."""
    variance = spatial_variance(profile, levels, channel)
    if profile.is_linear:
        return variance
    # In a tone curve's toe, noise comes as rare bright specks: allow for the level that they reach.
    reached = levels + 2 * np.sqrt(variance)[..., None]
    return np.maximum(variance, spatial_variance(profile, reached, channel))


@lru_cache(maxsize=8)
def _noise_table(profile: Profile, white: float) -> Table:
    values = tabulate(profile, white, partial(_pixel_noise, profile)).values
    if profile.bayer:
        values = np.stack([values[0], (values[1] + values[2]) / 2, values[3]])
    return Table(values, white)


@lru_cache(maxsize=8)
def _gradient_noise(profile: Profile) -> list[tuple[FloatArray, FloatArray]]:
    """Per scale, each channel's gradient variance over its pixels', and what decorrelates them."""
    figures = []
    for scale in SCALES:
        covariance = scale.covariance(profile)
        gains = np.diag(covariance)
        whitening = np.linalg.inv(np.linalg.cholesky(covariance / np.sqrt(np.outer(gains, gains))))
        figures.append((gains.astype(np.float32), whitening.astype(np.float32)))
    return figures
