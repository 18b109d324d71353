"""How well 24 colors agree with the chart's, whatever the light, the gains and the tone curve."""

from typing import NamedTuple

import numpy as np

from noisebench.chart.layout import GRID, REFLECTANCES
from noisebench.image.arrays import BoolArray, FloatArray

# The chart as cameras render it: linear or gamma-coded, exposed well or three times too long.
_RENDERINGS = np.array(
    [np.minimum(REFLECTANCES * over, 1) ** power for over in (1, 3) for power in (0.8, 0.3)]
)
# What one channel may respond to: the eye's luminance, a bare sensor, or light of one color.
_RESPONSES = np.array(
    [(0.25, 0.65, 0.1), (0.4, 0.35, 0.25), (0.7, 0.3, 0), (1, 0, 0), (0, 0.3, 0.7)]
)
_GRAYS = np.concatenate(_RENDERINGS @ _RESPONSES.T, axis=1)
_COLORS = np.concatenate([_RENDERINGS, _RENDERINGS[..., ::-1]])  # Red and blue may be swapped.
_SLOPES = np.column_stack([np.ones(len(GRID)), GRID])
_MIN_PATTERN = 0.25  # Of the spread in lightness, left once the trend is out.
_TINY = 1e-9


class Agreement(NamedTuple):
    """One value per arrangement."""

    lightness: FloatArray
    """Correlation with the chart's pattern of light and dark."""
    hue: FloatArray
    """Correlation with what remains of its colors; 0 for a gray image."""
    evidence: FloatArray
    """Both together, roughly minus the log of the chance that random colors do as well."""


def agreement(colors: FloatArray, used: BoolArray) -> Agreement:
    """`colors` is `(arrangements, 24, channels)`, of which only the `used` patches count."""
    detrend = _detrending(used)
    gray = colors.mean(axis=2)
    # The root undoes a steep tone curve, under which the lightest patches would decide alone.
    floor = 0.9 * gray.min(axis=1, keepdims=True, where=used, initial=gray.max())
    grays = _unit(detrend @ np.stack([gray, np.sqrt(np.abs(gray - floor))], axis=2), axis=1)
    lightness = (grays.mT @ _unit(detrend @ _GRAYS, axis=1)).max(axis=(1, 2))
    # A step wedge is all trend: what little is left of it could correlate with anything.
    pattern = np.linalg.norm(detrend @ gray[..., None], axis=(1, 2))
    spread = np.linalg.norm((gray - gray.mean(axis=1, keepdims=True, where=used)) * used, axis=1)
    lightness *= pattern > _MIN_PATTERN * spread
    hue = np.zeros(len(colors))
    if colors.shape[2] == 3:
        expected = _hues(detrend @ _COLORS[:, None])
        hue = (expected * _hues(detrend @ colors)).sum(axis=(2, 3)).max(axis=0)
    surprise = -np.log1p(-(np.clip([lightness, hue], 0, 0.99) ** 2))
    freedom = np.maximum(used.sum(axis=1) - _SLOPES.shape[1] - 1, 0)
    return Agreement(lightness, hue, freedom * (surprise[0] / 2 + surprise[1]))


def is_colorful(colors: FloatArray) -> bool:
    """False for a mono camera, and for a color camera under light of one color."""
    spreads = np.linalg.svdvals(colors - colors.mean(axis=0))
    return bool(spreads[1:].sum() > 0.3 * spreads[0])


def color_errors(colors: FloatArray, trusted: BoolArray) -> FloatArray:
    """DN by which each patch misses the color that the `trusted` ones predict for it."""
    fits = []
    for rendering in _RENDERINGS:
        design = np.column_stack([rendering, np.ones(len(rendering))])
        mixing = np.linalg.lstsq(design[trusted], colors[trusted])[0]
        fits.append(np.abs(design @ mixing - colors).mean(axis=1))
    return np.asarray(min(fits, key=lambda errors: errors[trusted].mean()))


def _detrending(used: BoolArray) -> FloatArray:
    """Matrices that drop the unused patches, and take out black level, glare and uneven light."""
    trends = _SLOPES * used[..., None]
    fit = trends @ np.linalg.solve(trends.mT @ trends + _TINY * np.eye(3), trends.mT)
    return np.asarray(np.eye(len(GRID)) * used[..., None] - fit)


def _hues(colors: FloatArray) -> FloatArray:
    """What the channels do not share once they are balanced, as one unit vector of 24 by 3."""
    return _unit(_unit(colors, axis=-2) @ (np.eye(3) - 1 / 3), axis=(-2, -1))


def _unit(vectors: FloatArray, axis: int | tuple[int, int]) -> FloatArray:
    return np.asarray(vectors / np.sqrt((vectors**2).sum(axis=axis, keepdims=True) + _TINY))
