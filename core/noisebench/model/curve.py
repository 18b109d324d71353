"""Variance against level for a camera on which the line does not hold."""

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from noisebench.image.arrays import FloatArray
from noisebench.model.record import Record


class Curve(Record):
    """A smooth curve of one channel's variance, tabulated at knots."""

    levels: tuple[float, ...]
    """Knots, rising, DN."""
    variances: tuple[PositiveFloat, ...]
    """Variance at each knot, DN²."""
    errors: tuple[NonNegativeFloat, ...]
    """Relative standard error at each knot."""

    @property
    def depends_on_color(self) -> bool:
        return False

    def variance(self, levels: FloatArray, channel: int) -> FloatArray:
        """Variance of `channel`; the last axis of `levels` runs over all channels."""
        return np.asarray(np.interp(levels[..., channel], self.levels, self.variances))

    def relative_error(self, level: FloatArray) -> FloatArray:
        return np.asarray(np.interp(level, self.levels, self.errors))
