"""Temporal statistics of the chart's patches."""

from typing import Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, model_validator

from noisebench.model.record import Record


class Histogram(Record):
    """Counts of differences between frames, in equal bins."""

    first: float
    """Center of the first bin, DN."""
    width: PositiveFloat
    """Bin width, DN."""
    counts: tuple[NonNegativeInt, ...] = Field(min_length=1)


class PatchChannel(Record):
    """One channel of one patch (Hwang et al. 2007, eq. 5-10)."""

    mean: float
    """Mean level, DN."""
    mu1: float
    """Skellam parameter μ1, DN²."""
    mu2: float
    """Skellam parameter μ2, DN². It differs from μ1 only by drift."""
    error: NonNegativeFloat
    """Standard error of the variance, DN²."""
    excluded: str | None = None
    """Why it is no measure of the noise: "clipped", "covered" or "disturbed"; null if it is one."""
    differences: Histogram | None = None

    @property
    def variance(self) -> float:
        """Temporal variance of one pixel, DN²."""
        return (self.mu1 + self.mu2) / 2

    @model_validator(mode="after")
    def _check_variance(self) -> Self:
        if self.variance < 0:
            raise ValueError("a patch has a negative variance")
        return self


class Patch(Record):
    """One ColorChecker patch."""

    number: int = Field(ge=1, le=24)
    """1 is dark skin, 24 is black."""
    name: str
    center: tuple[float, float]
    """(x, y) in pixels."""
    pixels: NonNegativeInt
    """Pixels measured per channel and frame."""
    channels: tuple[PatchChannel, ...]
