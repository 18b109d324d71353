"""Flat, roughly four-sided regions: whatever could be a patch."""

from itertools import compress
from operator import itemgetter
from typing import NamedTuple

import cv2
import numpy as np

from noisebench.image.arrays import FloatArray, Image

_SQUARE = np.ones((3, 3), np.uint8)
_SURROUNDINGS = (31, 31)  # px: wider than the patches that one level of the pyramid is to find.
_FLAT_SHARE = 0.85  # Of the usual roughness: few pixels of plain noise fall below it.
_AREAS = (12, 3000)  # px²
_MIN_TRACED_AREA = 4  # px² within the outer pixels' centers.
# Area over the root of the covariance's determinant is 12 for every parallelogram.
_MIN_COMPACTNESS = 10.8
_MIN_FILL = 0.3  # Of the bounding box.
_MOMENTS = itemgetter("m00", "m10", "m01", "mu20", "mu11", "mu02")
_MAX_ELONGATION = 4.5  # Length over width plus its inverse: about 4 to 1.


class Blobs(NamedTuple):
    centers: FloatArray
    """`(N, 2)`"""
    areas: FloatArray
    """`(N,)`"""
    shapes: FloatArray
    """`(N, 2, 2)`: takes an offset in pixels to one in the blob's own side lengths."""


def find_blobs(pixels: Image) -> Blobs:
    table = _region_moments(_solid_regions(_flat_mask(pixels)))
    areas = table[:, 0]
    x, y, xx, xy, yy = table[:, 1:].T / areas
    spread = np.sqrt(xx * yy - xy**2)
    keep = (areas > _MIN_COMPACTNESS * spread) & (xx + yy < _MAX_ELONGATION * spread)
    # The outline runs through the outer pixels' centers: add the half pixel beyond them.
    margin = (2 * np.sqrt(areas) + 1) / 12
    covariances = np.stack([xx + margin, xy, xy, yy + margin], axis=1).reshape(-1, 2, 2)
    shapes = np.linalg.inv(np.linalg.cholesky(12 * covariances[keep]))
    return Blobs(np.stack([x, y], axis=1)[keep], (areas + 12 * margin)[keep], shapes)


def _flat_mask(pixels: Image) -> Image:
    """Pixels that vary less than their surroundings do, whatever the exposure and the noise."""
    ranges = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, _SQUARE)
    if ranges.ndim == 3:
        red, green, blue = cv2.split(ranges)
        ranges = cv2.max(cv2.max(red, green), blue)
    # The root keeps a bright patch's strong outline from hiding its dark neighbor's weak one.
    roughness = cv2.sqrt(ranges.astype(np.float32))
    usual = cv2.blur(roughness, _SURROUNDINGS)
    return cv2.compare(roughness, _FLAT_SHARE * usual, cv2.CMP_LT)


def _solid_regions(mask: Image) -> Image:
    """Only regions of a patch's size: tracing every speck of noise would take most of the time."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
    _, _, width, height, area = stats.T
    solid = (area >= _AREAS[0]) & (area <= _AREAS[1]) & (area > _MIN_FILL * width * height)
    solid[0] = False  # The label of everything that is not flat.
    return np.asarray(solid.view(np.uint8).take(labels))


def _region_moments(mask: Image) -> FloatArray:
    """One row of `_MOMENTS` per region, taken with its holes (dust, noise) filled."""
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = compress(contours, hierarchy[0, :, 3] < 0) if contours else ()
    table = np.array([_MOMENTS(cv2.moments(contour)) for contour in outer]).reshape(-1, 6)
    return np.asarray(table[table[:, 0] > _MIN_TRACED_AREA])
