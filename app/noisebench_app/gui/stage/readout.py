"""The figures for the pixel under the pointer."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from noisebench.errors import ProfileError
from noisebench.image.channels import Bayer, cell_offsets, channel_names
from noisebench.image.encoding import Picture
from noisebench.model.profile import Profile

if TYPE_CHECKING:
    from noisebench.edges import EdgeScore

_GAP = "     "


def read_pixel(
    picture: Picture,
    profile: Profile | None,
    confidence: float,
    x: int,
    y: int,
    score: "EdgeScore | None" = None,
) -> str:
    """Position and level; under a profile that suits, also σ and the allowance.

    With a `score`, the allowance is that of its own test, beside the difference that it tests.
    """
    pixels, bayer = picture.pixels, picture.encoding.bayer
    try:
        bayer = profile.fit_to(picture)[0] if profile else bayer
    except ProfileError:
        profile = None
    names = channel_names(pixels, bayer)
    own = _own_channels(len(names), bayer, x, y)
    levels = np.resize(pixels[y, x], len(names)).astype(float)
    parts = [f"x {x}, y {y}", f"{'/'.join(names[own])} {_numbers(levels[own], 5)} DN"]
    if profile and np.isfinite(levels).all():
        from noisebench.edges import allowance

        parts.append(f"σ {_numbers(np.sqrt(profile.variance(levels))[own])}")
        if score:
            readings = score.inspect(x, y, confidence)
            differences, limits = np.array([*readings.values()]).T
            # Contours pool all of a mosaic's colors, not only the pixel's own.
            tested = "" if tuple(readings) == names[own] else "/".join(readings) + " "
            parts.append(f"{tested}difference {_numbers(differences)}")
        else:
            limits = allowance(profile, levels, confidence=confidence)[own]
        parts.append(f"allowance {_numbers(limits)}")
    return _GAP.join(parts)


def _numbers(values: Iterable[float], digits: int = 3) -> str:
    """`values` to `digits` significant figures."""
    return "/".join(f"{float(f'{value:.{digits}g}'):g}" for value in values)


def _own_channels(count: int, bayer: Bayer | None, x: int, y: int) -> slice:
    if bayer is None:
        return slice(count)
    channel = cell_offsets(bayer).index((y % 2, x % 2))
    return slice(channel, channel + 1)
