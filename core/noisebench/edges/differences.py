"""What the two methods that test unsmoothed central differences have in common."""

from collections.abc import Callable

import cv2
import numpy as np

from noisebench.edges.base import Edges
from noisebench.edges.rows import Pixels
from noisebench.edges.table import Table
from noisebench.edges.thinning import thin
from noisebench.image.arrays import FloatArray, Image
from noisebench.image.channels import Bayer, planes
from noisebench.kernels import in_bands

RowKernel = Callable[[Pixels, FloatArray, float, FloatArray, int, int], None]
"""Given pixels, a table's values and its white level, fills the scores from one row to another."""


def score_map(score_rows: RowKernel, image: Image, bayer: Bayer | None, table: Table) -> FloatArray:
    """Score every pixel. In a mosaic, each is compared with the nearest ones of its own color."""
    scores = np.empty(image.shape[:2], np.float32)
    if bayer is None:
        pixels = Pixels.of(image)
        in_bands(lambda start, stop: score_rows(pixels, *table, scores, start, stop), len(scores))
    else:
        for channel, plane in enumerate(planes(image, bayer)):
            own = score_map(score_rows, plane, None, table.channel(channel))
            planes(scores, bayer)[channel][:] = own
    return scores


def edges_over(limit: float, scores: FloatArray, bayer: Bayer | None) -> Edges:
    """The pixels that score over `limit`, with non-maximum suppression."""
    if bayer is None:
        ridges, significant = thin(scores, ridge=limit, significant=limit)
        return Edges(ridges.view(bool), significant)
    # Each color has its own contrast, so their scores are pooled to find the edge's middle.
    strength = np.abs(scores)
    significant = strength > np.float32(limit)
    strength, direction = (cv2.GaussianBlur(each, (3, 3), 0) for each in (strength, scores))
    ridges, _ = thin(np.copysign(strength, direction), ridge=0, significant=0)
    return Edges(ridges.view(bool) & significant, significant)
