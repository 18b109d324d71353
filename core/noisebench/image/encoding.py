"""How a camera stores its levels: declared by a file or a user, or inferred from the pixels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from noisebench.errors import NoisebenchError
from noisebench.image.arrays import Image
from noisebench.image.channels import Bayer, as_bayer


@dataclass(frozen=True)
class Encoding:
    """What is declared about stored levels. `None` means unknown, or for `bayer`, no mosaic."""

    bayer: Bayer | None = None
    black_level: float | None = None
    white_level: float | None = None

    def __post_init__(self) -> None:
        black, white = self.black_level or 0, self.white_level
        if not (0 <= black < np.inf and (white is None or black < white < np.inf)):
            raise NoisebenchError(
                f"A black level of {black:g} with a white level of {white} is impossible. "
                "Give a black level of 0 or more, and a white level above it."
            )

    def override(
        self,
        bayer: str | None = None,
        black_level: float | None = None,
        white_level: float | None = None,
    ) -> "Encoding":
        """This encoding, with whatever the user gave in its place."""
        return Encoding(
            as_bayer(bayer) or self.bayer,
            self.black_level if black_level is None else black_level,
            self.white_level if white_level is None else white_level,
        )


class Picture(NamedTuple):
    """An image with what is declared about its levels."""

    pixels: Image
    encoding: Encoding = Encoding()


def infer_step(image: Image) -> float:
    """DN between neighboring codes: 16 for 12 bits shifted up into 16, 0 for float data.

    12 bits stretched to fill 16, by scaling or by repeating their top bits, step by 16.004.
    """
    if image.dtype.kind == "f":
        return 0.0
    levels = np.unique(sample_rows(image)).astype(np.int64)
    # Some cameras shift every code but the saturated one, which they store as all ones.
    levels = levels[levels != 65535]
    if len(levels) < 2:
        return 1.0
    gaps = np.diff(levels)
    step = int(gaps.min())
    if step.bit_count() == 1 and step <= 256 and not (gaps % step).any():
        return float(step)
    for bits in (8, 10, 12, 14):
        stretch = 65535 / (2**bits - 1)
        off_code = np.abs(levels - np.rint(levels / stretch) * stretch)
        if abs(step - stretch) < 1.5 and off_code.max() < 1:
            return stretch
    return 1.0


def infer_white(image: Image) -> float:
    """The top code of the shallowest usual depth that holds `image`; for floats, 1 or the peak."""
    if image.dtype == np.uint8:
        return 255.0
    if image.dtype.kind == "f":
        return max(1.0, float(image.max(initial=0, where=np.isfinite(image))))
    step, peak = infer_step(image), int(image.max())
    if peak == 65535 or not step.is_integer() or step > 256:
        return 65535.0
    tops = [2**bits - step for bits in (10, 12, 14, 16)]
    # Levels that pile up at the top of a shallower depth show it: 8 bits in 16, or 10 in 12.
    if peak in (255, *tops) and np.sum(image == peak) > 2 * np.sum(image == int(peak - step)) + 4:
        return float(peak)
    if step < 4:
        return float(next((top for top in tops if peak <= top), peak))
    return tops[-1] + peak % step


def sample_rows(image: Image) -> Image:
    """About 100,000 values in whole rows; an odd stride meets both rows of a mosaic."""
    return image[:: min(image.size // 100_000, len(image) // 16) | 1]
