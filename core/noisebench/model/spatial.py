"""Noise between the pixels of one frame, which is what an edge detector meets."""

from itertools import pairwise
from typing import Annotated, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from noisebench.image.arrays import FloatArray
from noisebench.model.record import Record

DISPARITIES = range(1, 11)
"""Distances at which `ratios` are given, in pixels of one channel (a mosaic's are two apart)."""

Ratio = Annotated[float, Field(gt=0, le=1e6)]


class SpatialChannel(Record):
    """Half the variance of the difference between two pixels two apart, in one channel.

    It is `temporal * profile.variance(level) + (prnu * (level - black))² + offset`.
    """

    temporal: Ratio = 1.0
    """Share of the temporal variance. Under 1 where demosaicing makes neighbors alike."""
    prnu: float = Field(default=0.0, ge=0, le=1)
    """Fixed pattern that grows with the signal, as a share of it."""
    offset: NonNegativeFloat = 0.0
    """Fixed pattern that does not, DN²."""


class Pooling(Record):
    """The noise of gradients at one scale of the `contour` method."""

    gains: tuple[Ratio, ...]
    """Per channel, its variance over that of independent pixels. Blotchy noise is above 1."""
    correlations: tuple[Annotated[float, Field(gt=-1, lt=1)], ...] = ()
    """Between R and G, R and B, G and B; empty unless the camera is RGB."""

    @property
    def covariance(self) -> FloatArray:
        matrix = np.eye(len(self.gains))
        if self.correlations:
            matrix[np.triu_indices(3, 1)] = matrix[np.tril_indices(3, -1)] = self.correlations
        return np.asarray(matrix * np.sqrt(np.outer(self.gains, self.gains)))

    @model_validator(mode="after")
    def _check_correlations(self) -> Self:
        if len(self.correlations) not in (0, 3 if len(self.gains) == 3 else 0):
            raise ValueError("correlations need three channels and three entries")
        if not self.gains or np.linalg.eigvalsh(self.covariance)[0] <= 0:
            raise ValueError("no noise has these gains and correlations")
        return self


class Quantile(Record):
    """One point of the measured distribution of the `pixel` method's score on flat areas."""

    rate: float = Field(gt=0, lt=1)
    """Share of flat pixels that score higher."""
    score: PositiveFloat
    """The largest difference over channels and directions, in standard deviations."""


class Tilt(Record):
    """A tone curve makes the tail heavier at one end of the range than at the other."""

    levels: tuple[float, float]
    """Mean over the channels of the darkest and the brightest flat area, DN."""
    factors: tuple[Ratio, Ratio]
    """On the `pixel` method's allowance at those levels; linear between, constant beyond."""

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.levels[0] >= self.levels[1]:
            raise ValueError("the levels must rise")
        return self


class SpatialNoise(Record):
    """Differences across flat areas of single frames (Hwang et al. 2007, eq. 11-12).

    Every field may be left empty, and then stands for independent pixels with normal noise.
    """

    ratios: tuple[tuple[NonNegativeFloat, ...], ...] = ()
    """Per channel, the spatial Skellam parameter over the temporal one at disparities 1 to 10."""
    channels: tuple[SpatialChannel, ...] = ()
    """Per channel, how the spatial variance follows from the temporal one."""
    pooling: tuple[Pooling, ...] = ()
    """At full size, half size and so on. The last one holds for all coarser scales."""
    tilt: Tilt | None = None
    """Null if the tail is as heavy at one level as at another."""
    tail: tuple[Quantile, ...] = ()
    """By falling rate. A rate below the last is extrapolated."""

    @property
    def channel_counts(self) -> set[int]:
        """How many channels each field that is filled in describes."""
        pooled = (len(scale.gains) for scale in self.pooling)
        return {len(self.ratios), len(self.channels), *pooled} - {0}

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if len(self.channel_counts) > 1:
            raise ValueError("ratios, channels and pooling need one entry per channel")
        if any(len(channel) != len(DISPARITIES) for channel in self.ratios):
            raise ValueError(f"each channel needs {len(DISPARITIES)} ratios")
        if any(a.rate <= b.rate or a.score > b.score for a, b in pairwise(self.tail)):
            raise ValueError("along the tail, rates must fall and scores must rise")
        return self
