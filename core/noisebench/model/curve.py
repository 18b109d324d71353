"""Variance against level for a camera on which the line does not hold."""

from itertools import pairwise
from typing import Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from noisebench.image.arrays import FloatArray
from noisebench.model.record import Record

TINT_SIDE = 9


class Curve(Record):
    """A smooth curve of one channel's variance, tabulated at knots."""

    levels: tuple[float, ...] = Field(min_length=2)
    """Knots, rising, DN."""
    variances: tuple[PositiveFloat, ...]
    """Variance at each knot, DN²."""
    errors: tuple[NonNegativeFloat, ...]
    """Relative standard error at each knot."""
    tints: tuple[PositiveFloat, ...] = ()
    """Factors on the variance, at 9×9×9 RGB colors evenly spaced from the first knot to the last,
    with B running fastest. Empty if the variance depends on the channel's own level alone."""

    @property
    def depends_on_color(self) -> bool:
        return bool(self.tints)

    def variance(self, levels: FloatArray, channel: int) -> FloatArray:
        """Variance of `channel`; the last axis of `levels` runs over all channels."""
        own = np.interp(levels[..., channel], self.levels, self.variances)
        return np.asarray(own * self._tint(levels) if self.tints else own)

    def relative_error(self, level: FloatArray) -> FloatArray:
        return np.asarray(np.interp(level, self.levels, self.errors))

    def _tint(self, colors: FloatArray) -> FloatArray:
        """Trilinear interpolation in `tints`."""
        first, last = self.levels[0], self.levels[-1]
        position = (np.moveaxis(colors, -1, 0) - first) * ((TINT_SIDE - 1) / (last - first))
        position = np.fmin(np.fmax(position, 0, order="C"), TINT_SIDE - 1 - 1e-9)
        cell = position.astype(np.intp)
        red, green, blue = position - cell
        corner = (cell[0] * TINT_SIDE + cell[1]) * TINT_SIDE + cell[2]
        table = np.array(self.tints)
        rise = np.diff(table)
        a, b, c, d = (
            table[offset:].take(corner) + blue * rise[offset:].take(corner)
            for offset in (0, TINT_SIDE, TINT_SIDE**2, TINT_SIDE**2 + TINT_SIDE)
        )
        near, far = a + green * (b - a), c + green * (d - c)
        return np.asarray(near + red * (far - near))

    @model_validator(mode="after")
    def _check_table(self) -> Self:
        if not len(self.levels) == len(self.variances) == len(self.errors):
            raise ValueError("a curve needs one variance and one error for each level")
        if any(low >= high for low, high in pairwise(self.levels)):
            raise ValueError("a curve's levels must rise")
        if len(self.tints) not in (0, TINT_SIDE**3):
            raise ValueError(f"a curve needs {TINT_SIDE**3} tints, or none")
        return self
