"""The default single-image method: one way for a bare sensor's noise, one for processed noise."""

from collections.abc import Sequence

import numpy as np

from noisebench.image.arrays import Image
from noisebench.image.channels import planes
from noisebench.measure.single.blocks import Blocks, square_blocks, tiles
from noisebench.measure.single.channels import (
    Fit,
    channel_noise,
    fit_floor,
    fit_mosaic,
    fit_together,
)
from noisebench.measure.single.fit import Black
from noisebench.measure.single.floor import Floor, measure_floor
from noisebench.measure.single.mosaic import balanced_blocks, green_blocks
from noisebench.measure.single.neighbors import MAX_TILES, with_neighbors
from noisebench.measure.single.refusals import (
    refusal,
    refuse_guesswork,
    refuse_rounding_only,
    trusted,
)
from noisebench.measure.single.whiteness import is_white
from noisebench.model.findings import Finding
from noisebench.model.noise import Correlation
from noisebench.model.profile import Profile
from noisebench.model.spatial import SpatialChannel, SpatialNoise

_SPACING = 3
"""Pixels across which demosaicing no longer makes noise alike."""
_PLANE_ALIASING, _DENSE_ALIASING = 0.5, 0.4
"""Share of a mosaic's texture that may reach any band: of one color, and of several together."""
_MAX_BLACK = 1 / 16
"""Of the white level, if none is declared."""

_CORRELATED = Finding(
    kind="correlated noise",
    severity="warning",
    message=(
        "Neighboring pixels share their noise, as after demosaicing, denoising or compression. "
        f"It was measured between pixels {_SPACING} apart, where fine texture counts as noise too."
    ),
    remedy="For exact figures, calibrate from several frames or use a raw image.",
)


def measure(image: Image, blank: Profile) -> Profile:
    """`blank`, which says how `image` is encoded, with the noise that the image shows."""
    parts, white, step = planes(image, blank.bayer), blank.white_level, blank.step
    blocks = [square_blocks(part, 1, white, step) for part in parts]
    refuse_rounding_only(blocks, step)
    if blank.bayer:
        greens = _required(green_blocks(image, blank.bayer, white, step), blank, _DENSE_ALIASING)
        balanced = _floor(balanced_blocks(image, white, step), blank, _DENSE_ALIASING)
        floors = [_floor(each, blank, _PLANE_ALIASING) or greens for each in blocks]
        fits = fit_mosaic(greens, balanced, floors, _black(blank))
    elif is_white(blocks, step):
        fits = fit_together([_required(each, blank) for each in blocks], _black(blank))
    else:
        return _measure_processed(parts, blank)
    profile = _with_noise(blank, fits)
    refuse_guesswork(profile, max((f.floor for f in fits), key=lambda f: len(f.flat)), blocks[0])
    gains = [SpatialChannel(prnu=0 if fit.curved else np.sqrt(fit.line.pattern)) for fit in fits]
    return profile.replace(
        correlation=Correlation(neighbors=0, channels=(0, 0, 0) * (len(parts) == 3)),
        spatial=SpatialNoise(channels=tuple(gains)) if any(each.prnu for each in gains) else None,
    )


def _measure_processed(parts: Sequence[Image], blank: Profile) -> Profile:
    blocks = [square_blocks(part, _SPACING, blank.white_level, blank.step) for part in parts]
    floors = [_floor(each, blank, stepped=True) for each in blocks]
    best = max(filter(None, floors), key=lambda floor: len(floor.flat), default=None)
    if best is None:
        raise refusal(max(blocks, key=len))
    # Processing mixes the channels' noise, so one that has no flat area can take another's.
    fits = [fit_floor(floor or best, _black(blank)) for floor in floors]
    votes = np.bincount(np.concatenate([fit.floor.flat for fit in fits]))
    flat = np.flatnonzero(votes == votes.max())
    flat = flat[:: -(-len(flat) // MAX_TILES)]
    pixels = np.stack([tiles(part, _SPACING, flat) for part in parts])
    return with_neighbors(_with_noise(blank, fits), pixels).replace(findings=(_CORRELATED,))


def _floor(
    blocks: Blocks, blank: Profile, aliasing: float = 0, *, stepped: bool = False
) -> Floor | None:
    floor = measure_floor(blocks, blank.step, stepped=stepped, aliasing=aliasing)
    return trusted(floor, blocks, blank.white_level - (blank.black_level or 0))


def _required(blocks: Blocks, blank: Profile, aliasing: float = 0) -> Floor:
    if floor := _floor(blocks, blank, aliasing):
        return floor
    raise refusal(blocks)


def _black(blank: Profile) -> Black:
    if blank.black_level is None:
        return Black(0, _MAX_BLACK * blank.white_level)
    return Black(blank.black_level, blank.black_level)


def _with_noise(blank: Profile, fits: Sequence[Fit]) -> Profile:
    named = zip(blank.channels, fits, strict=True)
    return blank.replace(
        noise=[channel_noise(*each, blank.white_level, blank.step) for each in named]
    )
