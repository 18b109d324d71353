"""A profile's noise as a lookup table, which kernels can read."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from noisebench.image.arrays import FloatArray, Image
from noisebench.kernels import kernel
from noisebench.model.profile import Profile

_COLOR_STEPS = 16


class Table(NamedTuple):
    """A value for every color."""

    values: FloatArray
    """`(channels, n, n, levels)` by the two other channels' levels and the channel's own.

    n is 1 unless the noise depends on color. Each axis runs evenly from 0 to `white`.
    """
    white: float

    def channel(self, index: int) -> "Table":
        return Table(self.values[index : index + 1], self.white)

    def at(self, planes: FloatArray) -> FloatArray:
        """The values for float32 `planes` of shape `(channels, ...)`."""
        levels = np.ascontiguousarray(planes, np.float32).reshape(len(planes), -1)
        found = np.empty_like(levels)
        look_up(self.values, self.white, levels, np.empty(levels.shape[1], np.uint32), found, False)
        return found.reshape(planes.shape)


def spatial_variance(profile: Profile, levels: FloatArray, channel: int) -> FloatArray:
    """Half the variance of a central difference in `channel`, DN². `levels` has all channels."""
    variance = profile.noise[channel].variance(levels, channel)
    if not (profile.spatial and profile.spatial.channels):
        return variance
    model = profile.spatial.channels[channel]
    signal = np.maximum(levels[..., channel] - (profile.black_level or 0), 0)
    return np.asarray(model.temporal * variance + (model.prnu * signal) ** 2 + model.offset)


def tabulate(
    profile: Profile, white: float, value: Callable[[FloatArray, int], FloatArray]
) -> Table:
    """A table of `value(levels, channel)`, as fine as `profile` needs."""
    count = len(profile.channels)
    by_color = profile.depends_on_color and count == 3
    # Whole levels fall on entries exactly, and in shallow data there are entries between them.
    steps = round(white * (4 if white < 4096 else 1)) if profile.step else 65535
    steps = (255 if white < 256 else 1023) if by_color else min(max(steps, 255), 65535)
    own = np.linspace(0, white, steps + 1)
    other = np.linspace(0, white, _COLOR_STEPS)
    colors: FloatArray
    if by_color:
        second, third, first = np.meshgrid(other, other, own, indexing="ij")
        colors = np.stack([first, second, third], axis=-1)
    else:
        colors = profile.gray(own)[None, None]
    values = [value(np.roll(colors, channel, axis=-1), channel) for channel in range(count)]
    return Table(np.array(values, np.float32), float(white))


@kernel
def look_up(
    values: FloatArray,
    white: float,
    levels: FloatArray,
    index: Image,
    found: FloatArray,
    twice: bool,
) -> None:
    """Fill `found` for `levels`, both `(channels, pixels)`. `index` is a uint32 row to work in.

    With `twice`, each value goes to two pixels of `found`.
    """
    channels, _, colors, steps = values.shape
    scale, color_scale = np.float32((steps - 1) / white), np.float32((colors - 1) / white)
    top, color_top = np.float32(steps - 1), np.float32(colors - 1)

    def entry(level: Any, scale: np.float32, top: np.float32) -> np.int32:
        return np.int32(min(max(np.float32(level) * scale + np.float32(0.5), np.float32(0)), top))

    for c in range(channels):
        own, second, third = levels[c], levels[(c + 1) % channels], levels[(c + 2) % channels]
        for x in range(len(index)):
            index[x] = entry(own[x], scale, top)
        if colors > 1:
            for x in range(len(index)):
                row = entry(second[x], color_scale, color_top)
                column = entry(third[x], color_scale, color_top)
                index[x] += np.int32(np.int32(row * colors + column) * steps)
        flat, out = values[c].ravel(), found[c]
        if twice:
            for x in range(len(index)):
                out[2 * x] = out[2 * x + 1] = flat[index[x]]
        else:
            for x in range(len(index)):
                out[x] = flat[index[x]]
