"""Temporal statistics of the chart's patches."""

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat

from noisebench.model.record import Record


class Histogram(Record):
    """Counts of differences between frames, in equal bins."""

    first: float
    """Center of the first bin, DN."""
    width: PositiveFloat
    """Bin width, DN."""
    counts: tuple[NonNegativeInt, ...]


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
    """Why the fit left this out, in a word such as "clipped"; null if it was used."""
    differences: Histogram | None = None

    @property
    def variance(self) -> float:
        """Temporal variance of one pixel, DN²."""
        return (self.mu1 + self.mu2) / 2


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
