"""How well 24 colors agree with the chart's, whatever the light, the gains and the tone curve."""

from typing import NamedTuple

import numpy as np

from noisebench.chart.layout import REFLECTANCES
from noisebench.image.arrays import BoolArray, FloatArray

# The chart as cameras render it: linear or gamma-coded, exposed well or 2.5 times too long.
_RENDERINGS = np.array(
    [np.minimum(REFLECTANCES * over, 1) ** power for over in (1, 2.5) for power in (1, 0.45)]
)
# What one channel may respond to: the eye's luminance, a bare sensor, or light of one color.
_RESPONSES = np.array([(0.25, 0.65, 0.1), (0.4, 0.35, 0.25), (0.8, 0.2, 0), (0, 0.3, 0.7)])
_GRAYS = np.concatenate(_RESPONSES @ _RENDERINGS.transpose(0, 2, 1))
_COLORS = np.concatenate([_RENDERINGS, _RENDERINGS[..., ::-1]])  # Red and blue may be swapped.
_TINY = 1e-9


class Agreement(NamedTuple):
    """One value per arrangement."""

    lightness: FloatArray
    """Correlation with the chart's pattern of light and dark."""
    hue: FloatArray
    """Correlation with what remains of its colors; 0 for a gray image."""
    evidence: FloatArray
    """Both together, as minus the log of the chance that random colors do as well."""


def agreement(colors: FloatArray, used: BoolArray) -> Agreement:
    """`colors` is `(arrangements, 24, channels)`, of which only the `used` patches count."""
    count = used.sum(axis=1)
    weights = used / np.maximum(count, 1)[:, None]
    seen = _standardize(colors, weights)
    gray = _standardize(colors.mean(axis=2, keepdims=True), weights)[..., 0]
    variance = weights @ _GRAYS.T**2 - (weights @ _GRAYS.T) ** 2
    lightness = ((weights * gray) @ _GRAYS.T / np.sqrt(variance + _TINY)).max(axis=1)
    hue = np.zeros(len(colors))
    if colors.shape[2] == 3:
        expected = _hues(_standardize(_COLORS[:, None], weights), weights)
        hue = np.einsum("rapc,apc->ra", expected, _hues(seen, weights)).max(axis=0)
    surprise = -np.log1p(-(np.clip([lightness, hue], 0, 0.99) ** 2))
    return Agreement(lightness, hue, np.maximum(count - 3, 0) * (surprise[0] / 2 + surprise[1]))


def color_errors(colors: FloatArray, trusted: BoolArray) -> FloatArray:
    """DN by which each patch misses the color that the `trusted` ones predict for it."""
    fits = []
    for rendering in _RENDERINGS:
        design = np.column_stack([rendering, np.ones(len(rendering))])
        mixing = np.linalg.lstsq(design[trusted], colors[trusted])[0]
        fits.append(np.abs(design @ mixing - colors).mean(axis=1))
    return np.asarray(min(fits, key=lambda errors: errors[trusted].mean()))


def _standardize(colors: FloatArray, weights: FloatArray) -> FloatArray:
    """Each channel to mean 0 and variance 1, which removes black level and white balance."""
    centered = colors - weights[:, None] @ colors
    return np.asarray(centered / np.sqrt(weights[:, None] @ centered**2 + _TINY))


def _hues(standard: FloatArray, weights: FloatArray) -> FloatArray:
    """What the channels do not share, as a unit vector per arrangement."""
    hues = standard @ (np.eye(3) - 1 / 3) * np.sqrt(weights)[..., None]
    return np.asarray(hues / np.sqrt((hues**2).sum(axis=(-2, -1), keepdims=True) + _TINY))
