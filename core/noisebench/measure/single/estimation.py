"""A profile from one image, or the reason why there can be none."""

import os
from pathlib import Path
from typing import NoReturn

import numpy as np

from noisebench.errors import MeasurementError, NoisebenchError
from noisebench.files import StrPath
from noisebench.image.arrays import Image
from noisebench.image.channels import channel_names, planes, refuse_undeclared_mosaic
from noisebench.image.encoding import Picture, infer_step, infer_white
from noisebench.measure.sensor.figures import with_sensor_figures
from noisebench.measure.single.blocks import Blocks, green_blocks, square_blocks
from noisebench.measure.single.channels import channel_noise, fit_floor, fit_mosaic, fit_together
from noisebench.measure.single.floor import Floor, measure_floor
from noisebench.measure.single.paper import published_line
from noisebench.measure.single.whiteness import is_white
from noisebench.model.capture import Capture
from noisebench.model.findings import Finding
from noisebench.model.noise import ChannelNoise
from noisebench.model.profile import Z95, Profile
from noisebench.sources import read_picture

METHODS = ("auto", "paper")
MIN_SIDE = 32
"""Pixels of one channel."""
_SPACING = 3
"""Pixels across which demosaicing no longer makes noise alike."""
_MIN_FLAT_BLOCKS = 8
_MAX_ERROR = 0.25
"""Relative standard error at the best-known level."""
_MAX_WHITE_SIGMA, _MAX_STEPPED_SIGMA = 0.2, 0.07
"""As shares of the range. Anything rougher is texture, or no picture at all."""
INFO={}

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
    pixels, encoding = read_picture(
        image, bayer=bayer, black_level=black_level, white_level=white_level
    )
    names, parts = channel_names(pixels, encoding.bayer), planes(pixels, encoding.bayer)
    height, width = pixels.shape[:2]
    if min(parts[0].shape + parts[-1].shape) < MIN_SIDE:
        side = MIN_SIDE * (2 if encoding.bayer else 1)
        raise MeasurementError(
            f"An image of {width}×{height} has too little flat area to show its noise. "
            f"Use one of at least {side}×{side}."
        )
    refuse_undeclared_mosaic(pixels, encoding.bayer)
    step, white = infer_step(pixels), encoding.white_level or infer_white(pixels)
    black = encoding.black_level or 0.0
    if method == "paper":
        noise = [published_line(name, part, step) for name, part in zip(names, parts, strict=True)]
    else:
        blocks = [square_blocks(part, 1, white, step) for part in parts]
        stepped = not encoding.bayer and not is_white(blocks, step)
        INFO['stepped']=stepped
        if stepped:
            blocks = [square_blocks(part, _SPACING, white, step) for part in parts]
        floors = [measure_floor(b, step, stepped=stepped) for b in blocks]
        INFO['flat']=[f and len(f.flat) for f in floors]
        if not all(floors): raise MeasurementError("too little flat area")
        if encoding.bayer:
            greens = measure_floor(green_blocks(pixels, encoding.bayer, white, step), step, stepped=False)
            floors, fits = fit_mosaic(greens, floors, black)
        elif stepped:
            fits = [fit_floor(floor, black) for floor in floors]
        else:
            fits = fit_together(floors, black)
        INFO['pat']=fits[0][0].pattern**.5
        noise = [channel_noise(n, f, fit, white, step) for n, f, fit in zip(names, floors, fits)]
    return Profile(method="single-image", bayer=encoding.bayer, black_level=encoding.black_level, white_level=white, white_level_inferred=not encoding.white_level, step=step, noise=noise)
