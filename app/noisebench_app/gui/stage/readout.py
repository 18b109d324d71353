"""The figures for the pixel under the pointer."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from noisebench.errors import ProfileError
from noisebench.image.channels import Bayer, cell_offsets, channel_names
from noisebench_app.gui.stage.scene import Scene

GAP = "     "


def read_pixel(scene: Scene, x: int, y: int) -> str:
    """Position and level, and if the profile suits the frame, σ and the allowance there."""
    pixels, encoding = scene.picture
    bayer, profile = encoding.bayer, None
    with suppress(ProfileError):
        if scene.profile:
            bayer, profile = scene.profile.fit_to(scene.picture)[0], scene.profile
    names = channel_names(pixels, bayer)
    own = _own_channels(len(names), bayer, x, y)
    levels = np.resize(pixels[y, x], len(names)).astype(float)
    parts = [f"x {x}, y {y}", f"{'/'.join(names[own])} {numbers(levels[own], 5)} DN"]
    if profile and np.isfinite(levels).all():
        from noisebench.edges import allowance

        limits = allowance(profile, levels, confidence=scene.confidence)
        parts.append(f"σ {numbers(np.sqrt(profile.variance(levels))[own])}")
        parts.append(f"allowance {numbers(limits[own])}")
    return GAP.join(parts)


def numbers(values: Iterable[float], digits: int = 3) -> str:
    """`values` to `digits` significant figures."""
    return "/".join(f"{float(f'{value:.{digits}g}'):g}" for value in values)


def _own_channels(count: int, bayer: Bayer | None, x: int, y: int) -> slice:
    if bayer is None:
        return slice(count)
    channel = cell_offsets(bayer).index((y % 2, x % 2))
    return slice(channel, channel + 1)
