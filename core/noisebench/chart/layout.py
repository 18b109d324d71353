"""The ColorChecker's 24 patches, and where they lie in an image."""

from dataclasses import dataclass, field
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from noisebench.errors import NoisebenchError
from noisebench.image.arrays import BoolArray, FloatArray

ROWS, COLUMNS = 4, 6

PATCHES = {
    "dark skin": (115, 82, 68),
    "light skin": (194, 150, 130),
    "blue sky": (98, 122, 157),
    "foliage": (87, 108, 67),
    "blue flower": (133, 128, 177),
    "bluish green": (103, 189, 170),
    "orange": (214, 126, 44),
    "purplish blue": (80, 91, 166),
    "moderate red": (193, 90, 99),
    "purple": (94, 60, 108),
    "yellow green": (157, 188, 64),
    "orange yellow": (224, 163, 46),
    "blue": (56, 61, 150),
    "green": (70, 148, 73),
    "red": (175, 54, 60),
    "yellow": (231, 199, 31),
    "magenta": (187, 86, 149),
    "cyan": (8, 133, 161),
    "white": (243, 243, 242),
    "neutral 8": (200, 200, 200),
    "neutral 6.5": (160, 160, 160),
    "neutral 5": (122, 122, 121),
    "neutral 3.5": (85, 85, 85),
    "black": (52, 52, 52),
}
"""Names and nominal sRGB colors, in the chart's own order."""

_SRGB = np.array(list(PATCHES.values())) / 255
REFLECTANCES = np.where(_SRGB > 0.04045, ((_SRGB + 0.055) / 1.055) ** 2.4, _SRGB / 12.92)
"""`(24, 3)` linear RGB, 0 to 1."""

GRID = np.array([(column, row) for row in range(ROWS) for column in range(COLUMNS)], float) + 0.5
"""Patch centers in units of the patch pitch."""
_OUTLINE = np.array([(0, 0), (COLUMNS, 0), (COLUMNS, ROWS), (0, ROWS)], float)
_SAMPLED_SHARE = 0.5  # Of the pitch: clear of the borders even if the grid is a little off.


@dataclass(frozen=True, eq=False)
class Chart:
    """A ColorChecker in an image. Points are `(x, y)` in pixels."""

    centers: FloatArray
    """`(24, 2)`, dark skin first and black last, however the chart is turned."""
    visible: BoolArray = field(default_factory=lambda: np.ones(ROWS * COLUMNS, bool))
    """`(24,)`: false for a patch that is covered or outside the image."""

    @classmethod
    def from_corners(cls, corners: ArrayLike) -> Self:
        """The flat chart whose `corners` these are."""
        points = np.asarray(corners, float)
        if points.shape != (4, 2) or not np.isfinite(points).all():
            raise NoisebenchError("A chart has four corners. Give each as a finite (x, y).")
        if not _is_roomy(points):
            raise NoisebenchError(
                "The chart's corners cross, fold inward or leave no room for its patches. "
                "Put them at dark skin, bluish green, black and white, in that order."
            )
        return cls(_project(GRID, _OUTLINE, points))

    @property
    def pitch(self) -> float:
        """The usual distance between neighboring patches, in pixels."""
        steps = np.stack(grid_steps(self.centers.reshape(ROWS, COLUMNS, 2)), axis=1)
        return float(np.sqrt(np.median(np.abs(np.linalg.det(steps)))))

    @property
    def corners(self) -> FloatArray:
        """`(4, 2)`: the grid's outer corners at dark skin, bluish green, black and white."""
        return _project(_OUTLINE, GRID, self.centers)

    @property
    def boxes(self) -> FloatArray:
        """`(24, 4, 2)`: the quadrilateral that is measured inside each patch."""
        across, down = grid_steps(self.centers.reshape(ROWS, COLUMNS, 2))
        offsets = [-across - down, across - down, across + down, down - across]
        half_diagonals = np.stack(offsets, axis=1) * _SAMPLED_SHARE / 2
        return np.asarray(self.centers[:, None] + half_diagonals)


def grid_steps(grid: FloatArray) -> tuple[FloatArray, FloatArray]:
    """A step across and one down, each `(N, 2)`, at the points of a `(rows, columns, 2)` grid."""
    down, across = np.gradient(grid, axis=(0, 1), edge_order=2)
    return across.reshape(-1, 2), down.reshape(-1, 2)


def _is_roomy(corners: FloatArray) -> bool:
    """Convex, either way round, and nowhere narrower than a pixel per row of patches."""
    sides = np.roll(corners, -1, axis=0) - corners
    lengths = np.linalg.norm(sides, axis=1)
    following = np.roll(sides, -1, axis=0)
    turns = sides[:, 0] * following[:, 1] - sides[:, 1] * following[:, 0]
    least = ROWS * np.maximum(lengths, np.roll(lengths, -1))
    return bool((turns > least).all() or (turns < -least).all())


def _project(points: FloatArray, source: FloatArray, target: FloatArray) -> FloatArray:
    """`points` under the perspective that takes `source` to `target`."""
    homography, _ = cv2.findHomography(source, target)
    return np.asarray(cv2.perspectiveTransform(points[None], homography)[0], float)
