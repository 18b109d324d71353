"""The default single-image method, and the images that it refuses."""

import numpy as np

from noisebench.errors import MeasurementError
from noisebench.image.arrays import Image
from noisebench.image.channels import planes
from noisebench.measure.precision import precision
from noisebench.measure.single.blocks import Blocks, square_blocks, tiles
from noisebench.measure.single.channels import channel_noise, fit_floor, fit_mosaic, fit_together
from noisebench.measure.single.fit import Black
from noisebench.measure.single.floor import Floor, measure_floor
from noisebench.measure.single.mosaic import balanced_blocks, green_blocks
from noisebench.measure.single.neighbors import MAX_TILES, with_neighbors
from noisebench.measure.single.whiteness import is_white
from noisebench.model.findings import Finding
from noisebench.model.noise import Correlation
from noisebench.model.profile import Profile
from noisebench.model.spatial import SpatialChannel, SpatialNoise

_SPACING = 3
"""Pixels across which demosaicing no longer makes noise alike."""
_PLANE_ALIASING, _DENSE_ALIASING = 0.5, 0.4
"""Share of the texture that may reach any band when a mosaic's colors are sampled apart."""
_MAX_BLACK = 1 / 16
"""Of the white level, if none is declared."""
_MIN_FLAT_BLOCKS = 3
_MAX_ERROR = 1.0
"""Relative standard error at the level that is known best."""
_BLIND_SHARE = 0.03
_MAX_BLIND_PRECISION = 0.6
"""With fewer flat blocks the noise is read from under the texture, and must be this sure.

A curve can follow the texture itself, so it must be twice as sure.
"""
_MAX_WHITE_SIGMA, _MAX_STEPPED_SIGMA = 0.2, 0.07
"""As shares of the range. Anything rougher is texture, or no picture at all."""

_CORRELATED = Finding(
    kind="correlated noise",
    severity="warning",
    message=(
        "Neighboring pixels share their noise, as after demosaicing, denoising or compression. "
        f"It was measured between pixels {_SPACING} apart, where fine texture counts as noise too."
    ),
    remedy="For exact figures, calibrate from several frames or use a raw image.",
)


class NoNoiseError(MeasurementError):
    """The image is clean, as a rendering is: there is no noise to allow or compensate for."""


def measure(image: Image, blank: Profile) -> Profile:
    """`blank`, which says how `image` is encoded, with the noise that the image shows."""
    parts, white, step = planes(image, blank.bayer), blank.white_level, blank.step
    declared = blank.black_level
    black = Black(0, _MAX_BLACK * white) if declared is None else Black(declared, declared)
    blocks = [square_blocks(part, 1, white, step) for part in parts]
    if step and all(_is_rounding_only(each, step) for each in blocks):
        raise _no_noise()
    stepped = not blank.bayer and not is_white(blocks, step)
    if blank.bayer:
        greens = _floor(green_blocks(image, blank.bayer, white, step), blank, _DENSE_ALIASING)
        floors = [measure_floor(each, step, aliasing=_PLANE_ALIASING) or greens for each in blocks]
        balanced = measure_floor(
            balanced_blocks(image, white, step), step, aliasing=_DENSE_ALIASING
        )
        fits = fit_mosaic(greens, balanced, floors, black)
    elif stepped:
        blocks = [square_blocks(part, _SPACING, white, step) for part in parts]
        fits = [fit_floor(_floor(each, blank, stepped=True), black) for each in blocks]
    else:
        fits = fit_together([_floor(each, blank) for each in blocks], black)
    noise = [
        channel_noise(name, fit, white, step)
        for name, fit in zip(blank.channels, fits, strict=True)
    ]
    profile = blank.replace(noise=noise)
    if stepped:
        votes = np.bincount(np.concatenate([fit.floor.flat for fit in fits]))
        flat = np.flatnonzero(votes == votes.max())
        flat = flat[:: -(-len(flat) // MAX_TILES)]
        profile = with_neighbors(profile, np.stack([tiles(p, _SPACING, flat) for p in parts]))
        return profile.replace(findings=(_CORRELATED,))
    blind = max(len(fit.floor.flat) for fit in fits) < _BLIND_SHARE * len(blocks[0])
    if blind and precision(profile) > _MAX_BLIND_PRECISION * (1 if profile.is_linear else 0.5):
        raise _too_textured()
    gains = [SpatialChannel(prnu=0 if fit.curved else np.sqrt(fit.line.pattern)) for fit in fits]
    return profile.replace(
        correlation=Correlation(neighbors=0, frames=0, channels=(0, 0, 0) * (len(parts) == 3)),
        spatial=SpatialNoise(channels=tuple(gains)) if any(each.prnu for each in gains) else None,
    )


def _floor(blocks: Blocks, blank: Profile, aliasing: float = 0, *, stepped: bool = False) -> Floor:
    """The floor, if it deserves trust."""
    floor = measure_floor(blocks, blank.step, stepped=stepped, aliasing=aliasing)
    if floor is not None:
        points, span = floor.points, blank.white_level - (blank.black_level or 0)
        error = np.hypot(points.error, points.doubt) / points.variance
        sigma = np.sqrt(np.quantile(points.variance, 0.25))
        if (
            error.min() < _MAX_ERROR
            and sigma < (_MAX_STEPPED_SIGMA if stepped else _MAX_WHITE_SIGMA) * span
            and (len(floor.flat) >= _MIN_FLAT_BLOCKS or not stepped)
        ):
            return floor
    if blocks.clipped_share > 0.8:
        raise MeasurementError(
            f"{blocks.clipped_share:.0%} of the image is clipped at black or white, or NaN, "
            "which leaves too little flat area to show its noise. Use a better exposure."
        )
    if blocks.noiseless_share > 0.5:
        raise _no_noise()
    raise _too_textured()


def _too_textured() -> MeasurementError:
    return MeasurementError(
        "The image has too little flat area to tell its noise from its texture. Use an image "
        "with some smooth areas, or calibrate from several frames."
    )


def _is_rounding_only(blocks: Blocks, step: float) -> bool:
    """Whether hardly a block has more fine power than rounding gives, as in a drawn gradient."""
    return len(blocks) > 0 and bool(np.quantile(blocks.fine.mean(axis=0), 0.97) < 2 * step**2 / 12)


def _no_noise() -> NoNoiseError:
    return NoNoiseError(
        "The image's flat areas show no noise, as if it were drawn or heavily smoothed. Use a "
        "camera's own image, or give a profile."
    )
