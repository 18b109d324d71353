"""The demo bench: a ColorChecker beside fine detail and a shelf in deep shadow."""

import cv2
import numpy as np

from noisebench.chart.layout import COLUMNS, GRID, REFLECTANCES, ROWS
from noisebench.image.arrays import FloatArray

WIDTH, HEIGHT = 1920, 1080
_CHART_ORIGIN = np.array([110, 250])
_PITCH = 156
_SHELF = np.s_[600:1000, 1170:1850]
_SHADOW = 0.075  # Share of the lamp's light that reaches the shelf.

Color = tuple[float, float, float] | float


def render(width: int, height: int) -> FloatArray:
    """Linear RGB light on a sensor of this size, where 1 is a perfect white under the lamp."""
    canvas = np.empty((HEIGHT, WIDTH, 3), np.float32)
    canvas[:] = (0.30, 0.31, 0.33)
    _fill(canvas, (0, 1000), (WIDTH, HEIGHT), (0.26, 0.19, 0.13))
    _draw_chart(canvas)
    _draw_target(canvas)
    _draw_shelf(canvas)
    falloff = 1 - 0.2 * np.maximum(np.linspace(-1.3, 1, WIDTH, dtype=np.float32), 0) ** 2
    lit = cv2.resize(canvas * falloff[:, None], (width, height), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.GaussianBlur(lit, (0, 0), 0.55 * max(1, width / 960)), np.float32)


def patch_centers(width: int) -> FloatArray:
    """`(24, 2)`: where `render` puts the chart's patches."""
    return np.asarray((_CHART_ORIGIN + GRID * _PITCH) * width / WIDTH - 0.5)


def _draw_chart(canvas: FloatArray) -> None:
    far_corner = _CHART_ORIGIN + np.array([COLUMNS, ROWS]) * _PITCH
    _fill(canvas, (520, 880), (636, 1000), 0.1)
    _fill(canvas, _CHART_ORIGIN - 26, far_corner + 26, 0.02)
    for center, color in zip(_CHART_ORIGIN + GRID * _PITCH, REFLECTANCES, strict=True):
        _fill(canvas, center - 0.43 * _PITCH, center + 0.43 * _PITCH, tuple(color))
    _write(canvas, "NOISEBENCH DEMO", (86, 160), 72, 0.78)


def _draw_target(canvas: FloatArray) -> None:
    """A Siemens star, bars down to one pixel, and print that fades into the paper."""
    _fill(canvas, (1170, 90), (1850, 540), 0.7)
    y, x = np.mgrid[-170:170, -170:170] + 0.5
    radius = np.hypot(x, y)
    spokes = np.clip(0.5 + np.sin(16 * np.arctan2(y, x)) * radius / 16, 0, 1) * (radius < 170)
    canvas[120:460, 1195:1535] *= (1 - 0.92 * spokes)[..., None]
    left = 1570
    for bar in (20, 14, 10, 8, 6, 4, 2):
        _fill(canvas, (left, 124), (left + bar, 250), 0.06)
        left += bar + 28
    inks: list[Color] = [0.06, (0.62, 0.2, 0.16), (0.42, 0.55, 0.7), 0.58]
    for line, ink in enumerate(inks):
        _write(canvas, "12345678", (1566, 312 + 56 * line), 48, ink)


def _draw_shelf(canvas: FloatArray) -> None:
    _fill(canvas, (1156, 586), (1864, 1000), (0.42, 0.31, 0.2))
    canvas[_SHELF] = 0.17
    books = (4, 14, 17, 11, 13)
    for index, patch in enumerate(books):
        left, top = 1200 + 52 * index, 700 + 23 * (index * 3 % 4)
        _fill(canvas, (left, top), (left + 44, 1000), tuple(0.2 + 0.8 * REFLECTANCES[patch]))
        _fill(canvas, (left + 8, top + 30), (left + 36, top + 90), 0.9)
    y, x = np.mgrid[-1:1:220j, -1:1:220j]
    depth = np.sqrt(np.maximum(1 - x * x - y * y, 0))
    shading = 0.25 + 0.75 * np.maximum(0.66 * depth - 0.5 * x - 0.55 * y, 0)
    canvas[780:1000, 1560:1780][depth > 0] = shading[depth > 0, None] * (1, 0.75, 0.45)
    _write(canvas, "SHADOW", (1496, 716), 68, 0.7)
    canvas[_SHELF] *= _SHADOW * np.linspace(1.6, 0.8, 680, dtype=np.float32)[:, None]


def _fill(canvas: FloatArray, start: object, stop: object, color: Color) -> None:
    (left, top), (right, bottom) = np.rint(np.array([start, stop])).astype(int)
    canvas[top:bottom, left:right] = color


def _write(canvas: FloatArray, text: str, origin: tuple[int, int], size: int, color: Color) -> None:
    ink = np.zeros(canvas.shape[:2], np.uint8)
    cv2.putText(ink, text, origin, (255,), cv2.FontFace("sans"), size, 600)
    left, top, width, height = cv2.boundingRect(ink)
    box = np.s_[top : top + height, left : left + width]
    canvas[box] += ink[box][..., None] / 255 * (np.asarray(color) - canvas[box])
