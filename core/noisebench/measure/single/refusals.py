"""Images whose noise cannot be told, each with its cause."""

from collections.abc import Sequence

import numpy as np

from noisebench.errors import MeasurementError
from noisebench.measure.single.blocks import Blocks
from noisebench.measure.single.floor import Floor
from noisebench.model.profile import Profile

_MIN_FLAT_BLOCKS = 3
_SCARCE = 0.03
"""Share of flat blocks under which they may be mere gaps in a texture."""
_MAX_SIGMA = {"white": 0.2, "stepped": 0.07, "stepped and scarce": 0.02}
"""As shares of the range. Anything rougher is texture, or no picture at all."""
_MAX_LINE_ERROR, _MAX_CURVE_ERROR = 0.6, 0.08
"""Relative standard errors where flat blocks are scarce. A curve can follow the texture itself."""

_TOO_TEXTURED = (
    "The image has too little flat area to tell its noise from its texture. Use an image with "
    "some smooth areas, or calibrate from several frames."
)
_NO_NOISE = (
    "The image's flat areas show no noise, as if it were drawn or heavily smoothed. Use a "
    "camera's own image, or give a profile."
)


class NoNoiseError(MeasurementError):
    """The image is clean, as a rendering is: there is no noise to allow or compensate for."""


def refuse_rounding_only(channels: Sequence[Blocks], step: float) -> None:
    """Hardly a block of a drawn gradient has more fine power than rounding gives."""
    powers = np.concatenate([blocks.fine.mean(axis=0) for blocks in channels])
    if len(powers) and np.quantile(powers, 0.97) < 2 * step**2 / 12:
        raise NoNoiseError(_NO_NOISE)


def trusted(floor: Floor | None, blocks: Blocks, span: float) -> Floor | None:
    """`floor`, if it can be noise. `span` is the range from black to white."""
    if floor is None or (floor.stepped and len(floor.flat) < _MIN_FLAT_BLOCKS):
        return None
    scarce = len(floor.flat) < _SCARCE * len(blocks)
    kind = "white" if not floor.stepped else "stepped and scarce" if scarce else "stepped"
    sigma = np.sqrt(np.quantile(floor.points.variance, 0.25))
    return floor if sigma < _MAX_SIGMA[kind] * span else None


def refusal(blocks: Blocks) -> MeasurementError:
    """Why `blocks` gave no floor."""
    if blocks.clipped_share > 0.8:
        return MeasurementError(
            f"{blocks.clipped_share:.0%} of the image is clipped at black or white, or NaN, which "
            "leaves too little flat area to show its noise. Use a better exposure."
        )
    if blocks.noiseless_share > 0.5:
        return NoNoiseError(_NO_NOISE)
    return MeasurementError(_TOO_TEXTURED)


def refuse_guesswork(profile: Profile, floor: Floor, blocks: Blocks) -> None:
    """Noise that was all read from under the texture must at least be read clearly."""
    levels = profile.gray(floor.points.level)
    error = np.median(profile.variance_error(levels) / profile.variance(levels))
    limit = _MAX_LINE_ERROR if profile.is_linear else _MAX_CURVE_ERROR
    if len(floor.flat) < _SCARCE * len(blocks) and error > limit:
        raise MeasurementError(_TOO_TEXTURED)
