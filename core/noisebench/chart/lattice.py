"""Blobs that repeat at even steps in two directions."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from noisebench.chart.blobs import Blobs
from noisebench.chart.layout import COLUMNS
from noisebench.image.arrays import FloatArray, IntArray

_MIN_NODES = 6
_MAX_NODES = 50  # The Passport's two pages. More is a wall of tiles, or some other chart.
_NEIGHBORS = 10
_MAX_AREA_RATIO = 2.5
_TOLERANCE = 0.2  # Of a step.
_MAX_SEEDS = 40  # Bounds the time spent on a tiled wall.
_EXACT_KD_TREE = 4


class Lattice(NamedTuple):
    """Points in an image, each with its place on a grid of unit steps."""

    nodes: FloatArray
    """`(N, 2)`"""
    points: FloatArray
    """`(N, 2)`, px"""


def find_lattices(blobs: Blobs) -> Iterator[Lattice]:
    """The most regular first."""
    if len(blobs.areas) < _NEIGHBORS:  # Too few for a chart, and for the tree.
        return
    seeds = _seeds(blobs)
    for _ in range(_MAX_SEEDS):
        if not len(seeds):
            return
        members, nodes = _grow(blobs, seeds[0])
        if _MIN_NODES <= len(members) <= _MAX_NODES:
            yield Lattice(nodes, blobs.centers[members])
        seeds = seeds[1:][~np.isin(seeds[1:], members).all(axis=1)]


def _seeds(blobs: Blobs) -> IntArray:
    """`(N, 3)`: a blob and two like it, at equal distances and a right angle by its own shape."""
    centers = blobs.centers.astype(np.float32)
    tree = cv2.flann.Index(centers, {"algorithm": _EXACT_KD_TREE})
    near = tree.knnSearch(centers, _NEIGHBORS, params={})[0][:, 1:].astype(np.intp)
    offsets = (blobs.centers[near] - blobs.centers[:, None]) @ blobs.shapes.transpose(0, 2, 1)
    steps = offsets[..., 0] + 1j * offsets[..., 1]
    unlike = np.abs(np.log(blobs.areas[near] / blobs.areas[:, None]))
    usable = (unlike < np.log(_MAX_AREA_RATIO)) & (abs(steps) > 1) & (abs(steps) < 3)
    blob, first, second = np.nonzero(usable[:, :, None] & usable[:, None, :])
    skew = abs(steps[blob, second] / steps[blob, first] - 1j)
    cost = skew + (unlike[blob, first] + unlike[blob, second] + abs(steps[blob, first])) / 2
    order = np.flatnonzero(skew < 0.35)
    order = order[np.argsort(cost[order])]
    return np.stack([blob, near[blob, first], near[blob, second]], axis=1)[order]


def _grow(blobs: Blobs, seed: IntArray) -> tuple[IntArray, FloatArray]:
    """The blobs on the lattice that `seed` spans, and their nodes, taken in ring by ring."""
    members, nodes = seed, np.array([(0.0, 0.0), (1.0, 0.0), (0.0, 1.0)])
    alike = np.abs(np.log(blobs.areas / blobs.areas[seed].mean())) < np.log(1.5 * _MAX_AREA_RATIO)
    candidates = np.flatnonzero(alike)
    for reach in (1, 2, 3, COLUMNS - 1, COLUMNS - 1):
        places = _to_nodes(blobs.centers[candidates], blobs.centers[members], nodes)
        nearest = np.rint(places)
        fits = (np.abs(places - nearest) < _TOLERANCE) & (np.abs(nearest) <= reach)
        on_lattice = fits[:, 0] & fits[:, 1]
        members, nodes = candidates[on_lattice], nearest[on_lattice]
        # Clutter falls on a node now and then, but seldom beside other nodes.
        joined = (np.abs(nodes[:, None] - nodes).max(axis=2) == 1).sum(axis=1) >= 2
        members, nodes = members[joined], nodes[joined]
        if len(members) < min(reach + 3, _MIN_NODES):
            break
    return members, nodes


def _to_nodes(points: FloatArray, known: FloatArray, nodes: FloatArray) -> FloatArray:
    """Perspective needs more than a few points; until then the map is affine."""
    if len(known) >= 8 and (homography := cv2.findHomography(known, nodes)[0]) is not None:
        return np.asarray(cv2.perspectiveTransform(points[None], homography)[0], float)
    affine = np.linalg.lstsq(np.column_stack([known, np.ones(len(known))]), nodes)[0]
    return np.asarray(points @ affine[:2] + affine[2])
