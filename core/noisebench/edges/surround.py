"""What an outline must stand out from, besides noise: shading, texture and bolder edges.

A good camera resolves all of these, and a person draws none of them. Each is estimated once per
cell, and then treated as more noise. Arrays are `(channels, rows, columns)` or `(rows, columns)`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from noisebench.edges.gradients import Energy
from noisebench.edges.scales import SCALES, Scale
from noisebench.image.arrays import FloatArray
from noisebench.kernels import in_bands, kernel

_WINDOW = 5  # Cells. Edges fill less than half of it, so a median passes them by.
_SHADING_MARGIN = 1.05
# Per scale, the share of the median slope that may be left: curved shading departs from it, and
# at full size it is not subtracted.
_SHADING_LEFT = 0.7, 0.2, 0.2

_NOISE_TEXTURE = {1: 0.32, 3: 1.63}  # By channels, what `_texture` reads on noise alone.
_TEXTURE_ONSET = 1.3
_TEXTURE_WEIGHT = 4.0
_MOST_TEXTURE = 0.05  # As a step, in shares of the brightness: bold detail is never texture.
_WRONG_PROFILE = 4.0  # But this factor is allowed anywhere, in case the noise is underestimated.

_MASKING = 0.006  # Of an edge's power, spread around it. Hides sharpening halos and JPEG ringing.
_FAINTEST = 0.04  # Of the contrast of the picture's bold edges...
_FAINTEST_RANGE = 0.003, 0.02  # ...within these shares of the brightness.
# Per scale, the weight of a blurred edge as noise. At a fine scale it would break into strands.
_SOFTNESS = 100.0, 0.5, 0.0


def shading(quarter: FloatArray) -> FloatArray:
    """The local median slope of each quarter-size plane across, then of each down, DN per pixel."""
    channels, rows, columns = quarter.shape
    slopes = np.empty((2 * channels, (rows + 1) // 2, (columns + 1) // 2), np.float32)

    def median_slopes(start: int, stop: int) -> None:
        # Each core takes its share of the planes, not of the rows.
        for index in range(len(slopes) * start // rows, len(slopes) * stop // rows):
            cells = _slopes(quarter[index % channels], index >= channels)
            cv2.medianBlur(cells, _WINDOW, dst=slopes[index])

    in_bands(median_slopes, rows)
    return slopes


@kernel
def _slopes(plane: FloatArray, down: bool) -> FloatArray:
    """Sobel's at every other pixel. The outermost cells take those of their inner neighbors."""
    height, width = plane.shape
    slopes = np.zeros(((height + 1) // 2, (width + 1) // 2), np.float32)
    rows, columns = slopes.shape
    if min(rows, columns) < 3:
        return slopes
    line, two, norm = np.empty(width, np.float32), np.float32(2), np.float32(_SHADING_MARGIN / 32)
    for row in range(rows):
        y, out = 2 * min(max(row, 1), rows - 2), slopes[row]
        above, middle, below = plane[y - 1], plane[y], plane[y + 1]
        for x in range(width):
            line[x] = below[x] - above[x] if down else above[x] + two * middle[x] + below[x]
        for x in range(1, columns - 1):
            left, right = line[np.uint32(2 * x - 1)], line[2 * x + 1]
            out[x] = norm * (left + two * line[2 * x] + right if down else right - left)
        out[0], out[-1] = out[1], out[-2]
    return slopes


@dataclass(frozen=True, eq=False)
class Surround:
    """The disturbances at each cell."""

    texture: FloatArray
    """The factor by which grain, fur or foliage multiplies the noise's variance."""
    step: FloatArray
    """Variance of the height of steps that are not worth drawing, DN²."""
    slope: FloatArray
    """Mean square slope of the shading, (DN per pixel)²."""
    softness: FloatArray
    """Mean square slope of edges that are out of focus, (DN per pixel)²."""

    @classmethod
    def of(
        cls,
        energies: Sequence[Energy],
        sensitivities: Sequence[FloatArray],
        brightness: FloatArray,
        slopes: FloatArray,
        banding: FloatArray,
    ) -> Self:
        """From the middle and the coarse scale's `energies`, taken against noise alone.

        `sensitivities` is their energy for a gradient of 1 in every channel.
        """
        channels, middle = len(slopes) // 2, SCALES[1]
        power, coarse_power = (
            (energy.tensor[0] + energy.tensor[1]) / (sensitivity * scale.pitch**2)
            for energy, sensitivity, scale in zip(energies, sensitivities, SCALES[1:], strict=True)
        )
        # Above the darkest area, so that neither a black level nor haze hides faint edges.
        brightness = brightness - brightness.min()
        steps = power * (middle.pitch / middle.step_response) ** 2
        ranked = np.sort(steps[::3, ::3], axis=None)
        bold = ranked[int(0.98 * len(ranked))] ** 0.5 / max(brightness.mean(), 1e-12)
        faintest = np.float32(np.clip(_FAINTEST * bold, *_FAINTEST_RANGE)) * brightness
        most = (_MOST_TEXTURE * middle.step_response * brightness) ** 2 * sensitivities[0]
        most = np.maximum(most / channels, _WRONG_PROFILE)
        return cls(
            texture=_spread(np.minimum(_texture(energies[0].tensor, channels), most), 0.8),
            step=banding + faintest**2 + _MASKING * _spread(steps, 1.2),
            slope=(slopes**2).sum(axis=0) / channels,
            # A sharp edge has twice the power at the middle scale, a blurred one just as much.
            softness=np.maximum(_spread(1.6 * coarse_power - power, 1.2), 0),
        )

    def variance(self, noise: FloatArray, scale: Scale) -> FloatArray:
        """Of the gradient at `scale`, from that of its `noise` alone."""
        weights = [
            scale.step_response**2,
            (scale.pitch * _SHADING_LEFT[scale.octave]) ** 2,
            scale.pitch**2 * _SOFTNESS[scale.octave],
        ]
        parts = self.texture.ravel(), self.step.ravel(), self.slope.ravel(), self.softness.ravel()
        return _disturbed(noise, *parts, np.array(weights, np.float32))


@kernel
def _disturbed(
    noise: FloatArray,
    texture: FloatArray,
    step: FloatArray,
    slope: FloatArray,
    softness: FloatArray,
    weights: FloatArray,
) -> FloatArray:
    variance, (a, b, c) = np.empty_like(noise), weights
    for channel in range(len(noise)):
        own, out = noise[channel].ravel(), variance[channel].ravel()
        for i in range(len(out)):
            out[i] = own[i] * texture[i] + a * step[i] + b * slope[i] + c * softness[i]
    return variance


def _texture(tensor: FloatArray, channels: int) -> FloatArray:
    """Edges and stripes have one direction and gaps between them; texture has neither."""
    xx, yy, xy = tensor
    mean, lean = (xx + yy) / 2, cv2.magnitude((xx - yy) / 2, xy)
    smaller = np.maximum(mean - lean, 0)
    busy = np.sqrt(smaller * np.sqrt(smaller * (mean + lean)))
    everywhere = cv2.medianBlur(cv2.erode(busy, np.ones((3, 3), np.uint8)), _WINDOW)
    excess = everywhere / _NOISE_TEXTURE[channels] - _TEXTURE_ONSET
    return np.asarray(1 + _TEXTURE_WEIGHT * np.maximum(excess, 0))


def _spread(cells: FloatArray, sigma: float) -> FloatArray:
    return np.asarray(cv2.GaussianBlur(cells, (7, 7), sigma))
