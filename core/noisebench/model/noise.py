"""One channel's temporal noise: the Intensity-Skellam line, or a curve where the line fails."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from noisebench.image.arrays import FloatArray
from noisebench.model.curve import Curve
from noisebench.model.record import Record

Coefficient = Annotated[float, Field(ge=-1, le=1)]


class Point(Record):
    """The variance measured at one level."""

    level: float
    """Mean level, DN."""
    variance: NonNegativeFloat
    """DN²."""
    error: NonNegativeFloat
    """Standard error of the variance, DN²."""


class ChannelNoise(Record):
    """Temporal variance against level: `slope * level + intercept`, unless there is a curve."""

    name: str
    slope: float
    """DN² per DN."""
    intercept: float
    """DN². A black level makes it negative."""
    slope_error: NonNegativeFloat = 0.0
    """Standard error of the slope."""
    intercept_error: NonNegativeFloat = 0.0
    """Standard error of the intercept."""
    error_covariance: float = 0.0
    """Covariance of slope and intercept."""
    floor: PositiveFloat
    """Least variance at any level, DN². It holds below the black level, where the line does not."""
    measured: tuple[float, float] | None = None
    """Lowest and highest level measured, DN. Outside them the model is extrapolated."""
    curve: Curve | None = None
    """Replaces the line where the data rejected it."""
    points: tuple[Point, ...] = ()
    """What was fitted."""

    def variance(self, levels: FloatArray, channel: int) -> FloatArray:
        """Variance of this channel, which is index `channel` on the last axis of `levels`."""
        if self.curve:
            return np.maximum(self.curve.variance(levels, channel), self.floor)
        return np.maximum(self.slope * levels[..., channel] + self.intercept, self.floor)

    def error(self, levels: FloatArray, channel: int) -> FloatArray:
        """Standard error of `variance`."""
        level = levels[..., channel]
        if self.curve:
            return self.curve.relative_error(level) * self.variance(levels, channel)
        spread = (level * self.slope_error) ** 2 + self.intercept_error**2
        return np.sqrt(np.maximum(spread + 2 * level * self.error_covariance, 0))

    def widened(self, share: float) -> Self:
        """With a further standard error of `share` of the variance, the same at every level."""
        slope, intercept, curve = share * self.slope, share * self.intercept, self.curve
        return self.replace(
            slope_error=np.hypot(self.slope_error, slope),
            intercept_error=np.hypot(self.intercept_error, intercept),
            error_covariance=self.error_covariance + slope * intercept,
            curve=curve and curve.replace(errors=np.hypot(curve.errors, share).tolist()),
        )

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if self.measured and self.measured[0] > self.measured[1]:
            raise ValueError("the lowest measured level is above the highest")
        if abs(self.error_covariance) > 1.001 * self.slope_error * self.intercept_error:
            raise ValueError("the covariance of slope and intercept exceeds their errors")
        if self.curve and self.curve.depends_on_color and self.name in ("Y", "Gr", "Gb"):
            raise ValueError("only an RGB camera's curve can have tints")
        return self


class Correlation(Record):
    """How alike the temporal noise of two samples is. All near 0 on an unprocessed sensor."""

    neighbors: Coefficient
    """Between adjacent pixels of one channel: demosaicing, smoothing or compression."""
    frames: Coefficient | None = None
    """Between consecutive frames: temporal denoising. Null if it could not be measured."""
    channels: tuple[Coefficient, ...] = ()
    """Between R and G, R and B, G and B of one pixel; empty unless the camera is RGB."""
