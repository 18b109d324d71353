"""Telling a Bayer mosaic from a mono image.

A color filter adds three waves of period two: across, down and checkered. With the greens on the
anti-diagonal, the first two both have amplitude (R − B)/4 and the third (R + B − 2G)/4. A mono
sensor's odd and even columns or rows, like fine bars in a scene, give only one of the first two.
"""

import cv2
import numpy as np

from noisebench.image.arrays import FloatArray, Image

_TILE = 16
_MAX_TILES_ACROSS = 24
_SMOOTH = np.array([1, 2, 1], np.float32) / 4
_ALTERNATE = np.array([-1, 2, -1], np.float32) / 4
_NOISE_GAIN = 0.375  # Of white noise through two of these filters.
_STANDARD_ERRORS = 4.5


def looks_like_mosaic(image: Image) -> bool:
    """Whether a 2-D image shows a 2×2 color filter. A mosaic that is gray throughout cannot."""
    if image.ndim != 2 or min(image.shape) < _TILE + 2:
        return False
    tiles = _tiles(image)
    level = np.abs(tiles).mean(axis=(1, 2))
    lit = np.isfinite(level) & (tiles.max(axis=(1, 2)) > tiles.min(axis=(1, 2)))
    if not lit.any():
        return False
    tiles, level = tiles[lit], level[lit]
    rounding = 0 if image.dtype.kind == "f" else 0.5
    waves = [_wave(tiles, x, y) for x, y in ((1, 0), (0, 1), (1, 1))]
    if _grows_with_light(waves[2][0], level):
        return True
    across, down, checkered = (_certain(*wave, level, rounding) for wave in waves)

    # Equal greens make the first two waves equal, or opposite, the same way all over the image.
    mismatch = np.abs(np.abs(across) - np.abs(down))
    paired = np.sign(across * down) * (mismatch < 0.25 * (np.abs(across) + np.abs(down)))
    colored = abs(paired.sum()) >= max(min(3, len(tiles)), 0.005 * len(tiles))
    if colored and np.count_nonzero(checkered) >= max(1, 0.1 * abs(paired.sum())):
        return True
    # A gray scene has one tint: green against red and blue, or red against blue.
    green_tint = np.sign(checkered).mean()
    red_tint = (paired * (np.abs(across) > 0.03 * level)).mean()
    return bool(max(abs(green_tint), abs(red_tint)) > 0.4)


def _tiles(image: Image) -> FloatArray:
    """`(N, 18, 18)`: tiles with a border of one, spread over the image, all in the same phase."""
    side = _TILE + 2

    def indices(length: int) -> Image:
        starts = np.linspace(0, length - side, min(_MAX_TILES_ACROSS, length // side))
        return np.asarray(np.add.outer(starts.astype(int) // 2 * 2, np.arange(side)))

    rows, columns = map(indices, image.shape)
    grid: FloatArray = image[np.ix_(rows.ravel(), columns.ravel())].astype(np.float32)
    return grid.reshape(len(rows), side, len(columns), side).swapaxes(1, 2).reshape(-1, side, side)


def _wave(tiles: FloatArray, x: int, y: int) -> tuple[FloatArray, FloatArray]:
    """Per tile, the amplitude of the wave that alternates along x, y or both, and the pixels' σ."""
    kernels = (_SMOOTH, _ALTERNATE)
    filtered = cv2.sepFilter2D(tiles.reshape(-1, _TILE + 2), -1, kernels[x], kernels[y])
    steps = np.arange(_TILE)
    signs = (1 - 2 * ((x * steps + y * steps[:, None]) % 2)).astype(np.float32)
    wave = (filtered.reshape(tiles.shape)[:, 1:-1, 1:-1] * signs).reshape(len(tiles), -1)
    return wave.mean(axis=1), wave.std(axis=1) / _NOISE_GAIN


def _certain(
    amplitude: FloatArray, noise: FloatArray, level: FloatArray, rounding: float
) -> FloatArray:
    """`amplitude`, or 0 where noise or a mono sensor could have made it."""
    # A mono sensor's four readout paths differ too, but by less than 1% and less than its noise.
    readout = np.minimum(0.01 * level, np.maximum(noise, 0.002 * level))
    doubt = np.maximum(_STANDARD_ERRORS * np.maximum(noise, rounding) / _TILE, readout)
    return np.where(np.abs(amplitude) > doubt, amplitude, 0).astype(np.float64)


def _grows_with_light(amplitude: FloatArray, level: FloatArray) -> bool:
    """A dark mosaic's wave is faint beside its black level, but a good share of the light."""
    if len(level) < 30 or not np.ptp(level) or not np.ptp(amplitude):
        return False
    (spread, covariance), (_, scatter) = np.cov(level, amplitude)
    slope, correlation = covariance / spread, covariance / np.sqrt(spread * scatter)
    everywhere = np.mean(amplitude * slope > 0) > 0.8
    return bool(everywhere and abs(slope) > 0.03 and abs(correlation) > 5 / np.sqrt(len(level)))
