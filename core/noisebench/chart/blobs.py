"""Flat, roughly four-sided regions: whatever could be a patch."""

from typing import NamedTuple

import cv2
import numpy as np

from noisebench.image.arrays import FloatArray, Image

_SQUARE = np.ones((3, 3), np.uint8)
_SURROUNDINGS = (31, 31)  # px: wider than the patches that one level of the pyramid is to find.
_FLAT_SHARE = 0.85
_AREAS = (5, 3000)  # px²
# Area over the root of the covariance's determinant is 12 for every parallelogram.
_MIN_COMPACTNESS = 10.8
_MAX_ELONGATION = 4.5


class Blobs(NamedTuple):
    centers: FloatArray
    """`(N, 2)`"""
    areas: FloatArray
    """`(N,)`"""
    shapes: FloatArray
    """`(N, 2, 2)`: takes an offset in pixels to one in the blob's own side lengths."""


def find_blobs(pixels: Image) -> Blobs:
    contours, _ = cv2.findContours(_flat_mask(pixels), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    rows = []
    for contour in contours:
        # Holes run the other way round, so their area has the other sign.
        if _AREAS[0] <= -cv2.contourArea(contour, oriented=True) <= _AREAS[1]:
            moments = cv2.moments(contour)
            rows.append([moments[key] for key in ("m00", "m10", "m01", "mu20", "mu11", "mu02")])
    table = np.array(rows).reshape(-1, 6)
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
    usual *= _FLAT_SHARE
    flat = np.less(roughness, usual).view(np.uint8)
    return cv2.morphologyEx(flat, cv2.MORPH_OPEN, _SQUARE)  # Drops specks, and cuts thin leaks.
