"""A profile from one image, or the reason why there can be none."""

import os
from pathlib import Path

from noisebench.errors import MeasurementError, NoisebenchError
from noisebench.files import StrPath
from noisebench.image.arrays import Image
from noisebench.image.channels import channel_names, planes
from noisebench.image.encoding import Picture, infer_step, infer_white
from noisebench.measure.precision import precision
from noisebench.measure.sensor import with_sensor_figures
from noisebench.measure.single.auto import measure
from noisebench.measure.single.paper import published_line
from noisebench.model.capture import Capture
from noisebench.model.noise import ChannelNoise
from noisebench.model.profile import Profile
from noisebench.sources import read_picture

METHODS = ("auto", "paper")
_MIN_SIDE = 32
"""Pixels of one channel."""


def estimate(
    image: Image | Picture | StrPath,
    *,
    method: str = "auto",
    bayer: str | None = None,
    black_level: float | None = None,
    white_level: float | None = None,
) -> Profile:
    """A `Profile` from one image or its path: mono, RGB or a mosaic, with no chart.

    `method="paper"` is the procedure of Hwang et al. (2007), section 3.2, which texture misleads.
    An image with no noise, or too little flat area, is refused.
    """
    if method not in METHODS:
        raise NoisebenchError(f"{method!r} is not a method. Use one of {', '.join(METHODS)}.")
    picture = read_picture(image, bayer=bayer, black_level=black_level, white_level=white_level)
    pixels, encoding = picture
    names, parts = channel_names(pixels, encoding.bayer), planes(pixels, encoding.bayer)
    height, width = pixels.shape[:2]
    if min(height, width) < (side := _MIN_SIDE * (2 if encoding.bayer else 1)):
        raise MeasurementError(
            f"An image of {width}×{height} has too little flat area to show its noise. "
            f"Use one of at least {side}×{side}."
        )
    encoding.refuse_contradiction(pixels)
    source = Path(image).name if isinstance(image, str | os.PathLike) else ""
    profile = noiseless(picture).replace(
        method="paper" if method == "paper" else "single-image",
        capture=Capture(source=source, size=(width, height), frames=1),
    )
    if method == "paper":
        lines = [published_line(*each, profile.step) for each in zip(names, parts, strict=True)]
        profile = profile.replace(noise=lines)
    else:
        profile = measure(pixels, profile)
    return with_sensor_figures(profile.replace(precision=precision(profile)))


def noiseless(picture: Picture) -> Profile:
    """An ideal camera with the picture's channels and levels, whose only noise is rounding."""
    pixels, encoding = picture
    white = encoding.white_level or infer_white(pixels)
    if (encoding.black_level or 0) >= white:
        raise NoisebenchError(
            f"A black level of {encoding.black_level:g} is not below the image's white level of "
            f"{white:g}. Correct it, or give the white level too."
        )
    step = infer_step(pixels)
    rounding = (step or white / 65535) ** 2 / 12
    return Profile(
        method="ideal",
        bayer=encoding.bayer,
        black_level=encoding.black_level,
        white_level=white,
        white_level_inferred=encoding.white_level is None and pixels.itemsize > 1,
        step=step,
        noise=tuple(
            ChannelNoise(name=name, slope=0, intercept=rounding, floor=rounding)
            for name in channel_names(pixels, encoding.bayer)
        ),
    )
