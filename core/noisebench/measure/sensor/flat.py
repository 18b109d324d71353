"""PRNU, from frames of an evenly lit, featureless field."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.polynomial.legendre import legvander

from noisebench.errors import MeasurementError
from noisebench.image.arrays import FloatArray, Image
from noisebench.measure.sensor.figures import with_sensor_figures
from noisebench.measure.sensor.stack import Progress, Stack, coarse, deviation, matching_planes
from noisebench.model.profile import Profile
from noisebench.model.sensor import SensorFigures

_BOX = 9
"""Side of the box whose mean counts as the shading of lamp and lens."""
_KEPT = 1 - 1 / _BOX**2
"""Share of a white pattern's variance that is left without that mean."""
_SIGNAL = (0.1, 0.9)
"""Shares of the range within which a channel counts as near half saturation."""
_EVEN = 0.005
"""Slow variation, rms, that is no more than a sensor has of its own."""
_MAX_CLIPPED = 0.01
_MAX_SHADING = 0.3
_MAX_BLOTCHES = 0.02
_MAX_GRAIN_CORRELATION = 0.2


class FlatField:
    """One channel's pattern of gains."""

    def __init__(self, black: float, white: float, *, even: bool = False) -> None:
        """All of the pattern counts if the light is `even`, or the first frame shows it to be."""
        self._black, self._white, self._even = black, white, even
        self._detail = Stack()
        self._cells: FloatArray = np.zeros(())
        self._clipped = False

    def add(self, plane: Image) -> None:
        levels, cells, white = plane.astype(np.float32), coarse(plane), self._white
        if not self._detail.frames:
            self._even |= bool(cells.std() < _EVEN * (cells.mean() - self._black))
        # Frame by frame, so that flickering shading does not pass for temporal noise.
        self._detail.add(levels if self._even else _without_shading(levels))
        self._cells = self._cells + cells
        self._clipped |= bool(np.mean(levels >= min(white, levels.max())) > _MAX_CLIPPED)

    def with_prnu(self, figures: SensorFigures) -> SensorFigures:
        """`figures` with the PRNU, or with the reason why this exposure cannot give it."""
        signal = self._signal()
        share = signal.mean() / (self._white - self._black)
        if self._clipped or not _SIGNAL[0] < share < _SIGNAL[1]:
            state = (
                "is clipped" if self._clipped and share > 0.1 else f"is at {share:.0%} of the range"
            )
            reason = f"The flat field {state}. Expose it to about half of saturation."
            return figures.replace(prnu=None, unmeasured=figures.unmeasured | {"prnu": reason})
        pattern, error = self._detail.pattern_variance()
        dsnu = figures.dsnu_dn
        dark = dsnu.value**2 if dsnu and not dsnu.upper_limit else 0
        power = float(np.mean(signal**2))
        prnu = deviation((pattern - dark) / power, error / power)
        # Without dark frames, the DSNU is still in it.
        return figures.replace(prnu=prnu if dsnu else prnu.replace(upper_limit=True))

    def unevenness(self) -> str | None:
        """What shows that the field is not flat, if anything does."""
        signal = self._signal()
        relative = signal / max(signal.mean(), 1e-30)
        if (shading := relative.std()) > _MAX_SHADING:
            return f"its brightness varies by {shading:.0%}"
        rows, columns = (legvander(np.linspace(-1, 1, n), min(n - 1, 5)) for n in signal.shape)
        smooth = rows @ np.linalg.pinv(rows) @ relative @ columns @ np.linalg.pinv(columns)
        if (blotches := np.std(relative - smooth)) > _MAX_BLOTCHES:
            return f"it shows features of {blotches:.0%} contrast"
        # A sensor's pattern belongs to pixels, rows and columns; diagonal neighbors share none.
        detail, (pattern, error) = self._detail.mean, self._detail.pattern_variance()
        detail = _without_shading(detail) if self._even else detail
        shared = np.mean(detail[1:, 1:] * detail[:-1, :-1], dtype=np.float64)
        if shared > _MAX_GRAIN_CORRELATION * max(pattern, 0) + 4 * error:
            return "the surface's grain is in focus"
        return None

    def _signal(self) -> FloatArray:
        return self._cells / self._detail.frames - self._black


def _without_shading(levels: FloatArray) -> FloatArray:
    inside = slice(_BOX // 2, -(_BOX // 2))
    return np.asarray((levels - cv2.blur(levels, (_BOX, _BOX)))[inside, inside] / _KEPT**0.5)


def add_flat(
    profile: Profile,
    frames: Iterable[Image],
    *,
    count: int | None = None,
    progress: Progress | None = None,
) -> Profile:
    """`profile` with the PRNU that two or more `frames` of a flat field show.

    They should be near half saturation, and the profile must have a black level.
    """
    profile = with_sensor_figures(profile)
    if profile.black_level is None:
        raise MeasurementError("PRNU needs the black level. Add dark frames before the flat field.")
    blacks = [
        f.black_level_dn.value if f.black_level_dn else profile.black_level for f in profile.sensor
    ]
    fields = [FlatField(black, profile.white_level) for black in blacks]
    for planes in matching_planes(profile, frames, "flat", count, progress):
        if min(planes[-1].shape) < 2 * _BOX:
            raise MeasurementError(f"The flat frames are too small. Give {4 * _BOX} pixels a side.")
        for field, plane in zip(fields, planes, strict=True):
            field.add(plane)
    sensor = []
    for field, figures in zip(fields, profile.sensor, strict=True):
        sensor.append(field.with_prnu(figures))
        if sensor[-1].prnu and (cause := field.unevenness()):
            raise MeasurementError(
                f"The field is not flat: {cause}. Fill the view with an evenly lit, featureless "
                "surface, out of focus."
            )
    if not any(figures.prnu for figures in sensor):
        raise MeasurementError(sensor[0].unmeasured["prnu"])
    return with_sensor_figures(profile.replace(sensor=sensor))
