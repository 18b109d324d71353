"""What is kept of the frames."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from noisebench.image.arrays import FloatArray

FEW_FRAMES = 8
"""Up to this many frames, more pixels are measured and the guards work within each frame."""

_KEPT_COURSES = 256


@dataclass(frozen=True)
class Range:
    """How levels are stored, in DN."""

    black: float
    white: float
    step: float
    is_declared: bool
    """The white level is known. Otherwise it rises with the levels seen."""
    is_lossy: bool
    """A codec may have frozen parts of the picture, or shifted their levels."""


@dataclass(frozen=True)
class Bench:
    """What the frames showed besides noise: sums over blocks, each weighted by its frames."""

    flicker: float
    """Relative variance of the light from frame to frame."""
    bands: float
    """Relative variance of the light from row to row."""
    shake: float
    """Variance of the image's position, pixels²."""
    frames: float
    """The noise's correlation between consecutive frames."""
    neighbors: float
    """Its correlation between adjacent pixels."""
    seams: float
    """How much weaker that is across the borders of a codec's 8×8 blocks."""
    channels: FloatArray
    """Its correlation between R and G, R and B, G and B."""
    row_noise: float
    """The part of its variance that a whole row shares, DN²."""
    visibility: float
    """Squared signal over noise variance: how much a change of the light matters."""
    doubt: float
    """Relative standard error of the corrections, which no number of pixels averages out."""

    @property
    def shows_blocks(self) -> bool:
        """Whether the noise has been through a block codec, given the mean over blocks."""
        return min(self.seams, self.neighbors) > 0.08

    def __add__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    def __mul__(self, factor: float) -> Self:
        return type(self)(*(getattr(self, f.name) * factor for f in fields(self)))


@dataclass(frozen=True)
class Sums:
    """Totals over frames. Arrays are shaped like a sample unless they say otherwise."""

    frames: int
    levels: FloatArray
    squares: FloatArray
    """Of the noise. They are expected to be `divisor` times the variance."""
    products: FloatArray
    """(channel, tile): of the noise times that of the pixel below."""
    divisor: float
    freedom: float
    """Degrees of freedom in each of `squares`."""
    steps: FloatArray
    """Of the differences between consecutive frames (Hwang et al. 2007, eq. 9)."""
    low: FloatArray
    """Samples at the lower limit."""
    high: FloatArray
    """Samples at the upper limit."""
    bench: Bench
    trend: tuple[float, float]
    """Least and greatest brightness, flicker aside, DN above black."""
    course: FloatArray
    """(frame, 2, channel, tile): level and noise variance in frames spread over the run."""

    def __add__(self, other: Self) -> Self:
        separate = {"trend", "course"}
        names = [field.name for field in fields(self) if field.name not in separate]
        totals = {name: getattr(self, name) + getattr(other, name) for name in names}
        course = np.concatenate([self.course, other.course])
        if len(course) > _KEPT_COURSES:
            course = np.concatenate(
                [course[: -_KEPT_COURSES // 2 : 2], course[-_KEPT_COURSES // 2 :]]
            )
        ends = self.trend + other.trend
        return replace(self, **totals, trend=(min(ends), max(ends)), course=course)
