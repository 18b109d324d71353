"""Noise between the pixels of one frame, which is what an edge detector meets."""

from noisebench.model.record import Record


class SpatialNoise(Record):
    """Differences across flat areas of single frames (Hwang et al. 2007, eq. 11-12)."""

    ratios: tuple[tuple[float, ...], ...]
    """Per channel, the spatial Skellam parameter over the temporal one at disparities 1 to 10."""
