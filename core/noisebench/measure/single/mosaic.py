"""Two ways to read a mosaic more densely than color by color, in which texture aliases badly."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from noisebench.image.arrays import FloatArray, Image
from noisebench.image.channels import Bayer
from noisebench.measure.single.blocks import (
    FREQUENCY,
    SIDE,
    TRANSFORM,
    Blocks,
    as_samples,
    reduce_blocks,
    stride_for,
)

_SURROUND = 12
"""Side of the square whose contrast sets a block's balance."""
_CHROMA = 0.03
"""Power of the color detail that balancing leaves, beside that of the gray detail."""
_MAX_CLIPPED = 0.02
_ROW, _COLUMN = np.indices((SIDE, SIDE)).reshape(2, -1)
_COLORS = np.eye(4, dtype=np.float32)[_ROW % 2 * 2 + _COLUMN % 2]
"""Which of the four colors each sample of a block has."""


def green_blocks(mosaic: Image, bayer: Bayer, white: float, step: float) -> Blocks:
    """Blocks of the green pixels, which form a square lattice turned by 45°."""
    first = 1 if bayer[0] == "G" else 0  # So that a diamond's top corner is green.
    windows, stride = _windows(mosaic[:, first:], 2 * SIDE - 1)
    diamonds = as_samples(windows[..., _ROW + _COLUMN, SIDE - 1 + _COLUMN - _ROW])
    # The two greens differ a little in gain, so the transform is blind to their checkerboard.
    transform = _blind_to((1 - 2 * (FREQUENCY[:, None] % 2)) / SIDE)
    # What is left of the last coefficient is mostly coarse detail; its neighbors stand in for it.
    transform[:, -1] = (transform[:, -2] + transform[:, -1 - SIDE]) / np.sqrt(2)
    return reduce_blocks(diamonds, white, step, cover=2 * (SIDE / stride) ** 2, transform=transform)


def balanced_blocks(mosaic: Image, white: float, step: float) -> Blocks:
    """Blocks of all pixels, each color scaled to the same contrast, which makes them nearly gray.

    The scales' squares average 1. If the colors share a line, a block's noise is therefore that of
    its colors' levels averaged with those squares.
    """
    windows, stride = _windows(mosaic, _SURROUND)
    inside = slice((_SURROUND - SIDE) // 2, (_SURROUND + SIDE) // 2)
    samples = as_samples(windows[..., inside, inside])
    # Contrast is taken between means of four, which share no noise with the fine bands.
    cells = np.kron(np.eye(_SURROUND // 4), np.tile(np.eye(2), (2, 1))).astype(np.float32)
    coarse = cells.T @ as_samples(windows).reshape(-1, _SURROUND, _SURROUND) @ cells
    by_color = [coarse[:, row::2, column::2] for row, column in np.ndindex(2, 2)]
    contrast = np.stack([each.var(axis=(1, 2)) for each in by_color], axis=1)
    squares = 1 / (contrast + np.quantile(contrast, 0.1) + 1e-20)
    squares /= squares.mean(axis=1, keepdims=True)
    means = samples @ _COLORS / _COLORS.sum(axis=0)
    balanced = (samples - means @ _COLORS.T) * (np.sqrt(squares) @ _COLORS.T)
    balanced += (squares * means).mean(axis=1, keepdims=True)
    # Scaling narrows each color's share of the coefficients, which overlap more for it.
    cover = 1.3 * (SIDE / stride) ** 2
    blocks = reduce_blocks(
        samples, white, step, cover=cover, transform=_by_texture(), values=balanced
    )
    return blocks.take(np.flatnonzero(np.abs(blocks.clipped) < _MAX_CLIPPED))


def _windows(mosaic: Image, side: int) -> tuple[Image, int]:
    """Squares that all start on the same color, and the stride between them."""
    view = sliding_window_view(mosaic, (side, side))
    stride = max(4, (stride_for(view) + 1) // 2 * 2)
    return view[::stride, ::stride], stride


def _blind_to(patterns: FloatArray) -> FloatArray:
    """The DCT without the orthonormal columns of `patterns`, but with the block's mean."""
    transform = TRANSFORM - patterns @ (patterns.T @ TRANSFORM)
    transform[:, 0] = TRANSFORM[:, 0]
    return np.asarray(transform / np.linalg.norm(transform, axis=0), np.float32)


def _by_texture() -> FloatArray:
    """The DCT, reordered so that the coefficients with the least texture count as the finest.

    Gray detail lies around frequency 0, and color detail around the three other corners.
    """

    def detail(u: FloatArray, v: FloatArray) -> FloatArray:
        return np.asarray(np.exp(-0.45 * (u**2 + v**2)) / (u**2 + v**2 + 0.15))

    u, v = ((each + 0.25) * np.pi / SIDE for each in (_ROW, _COLUMN))
    color = detail(np.pi - u, v) + detail(u, np.pi - v) + 2 * detail(np.pi - u, np.pi - v)
    order = np.argsort(-(detail(u, v) + _CHROMA * color), kind="stable")
    slots = np.argsort(np.argsort(FREQUENCY, kind="stable"))
    return _blind_to(_COLORS / np.sqrt(_COLORS.sum(axis=0)))[:, order[slots]]
