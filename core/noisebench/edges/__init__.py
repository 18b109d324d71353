"""Edges: the changes in an image that its camera's noise does not explain."""

from noisebench.edges.base import Edges, EdgeScore, Reading
from noisebench.edges.detect import (
    METHODS,
    allowance,
    detect_edges,
    false_edge_count,
    is_extrapolated,
    score_edges,
)
from noisebench.edges.peer import canny

__all__ = [
    "METHODS",
    "EdgeScore",
    "Edges",
    "Reading",
    "allowance",
    "canny",
    "detect_edges",
    "false_edge_count",
    "is_extrapolated",
    "score_edges",
]
