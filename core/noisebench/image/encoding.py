"""How a camera stores its levels: declared by a file or a user, or inferred from the pixels."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from noisebench.errors import NoisebenchError
from noisebench.image.arrays import Image
from noisebench.image.channels import BAYER_CHOICES, Bayer, as_bayer
from noisebench.image.mosaic import looks_like_mosaic


@dataclass(frozen=True)
class Encoding:
    """What is declared about stored levels. `None` means unknown, or for `bayer`, no mosaic."""

    bayer: Bayer | None = None
    black_level: float | None = None
    white_level: float | None = None
    no_mosaic: bool = False
    """The user said so, whatever the pixels look like."""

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
            self.bayer if bayer is None else as_bayer(bayer),
            self.black_level if black_level is None else black_level,
            self.white_level if white_level is None else white_level,
            self.no_mosaic if bayer is None else not as_bayer(bayer),
        )

    def refuse_contradiction(self, image: Image) -> None:
        """Refuse to measure `image` under an encoding that would make its line wrong."""
        if not (self.bayer or self.no_mosaic) and looks_like_mosaic(image):
            raise NoisebenchError(
                "The image looks like a Bayer mosaic. Give its pattern with the `bayer` option "
                f"(--bayer): {BAYER_CHOICES}."
            )
        white = self.white_level
        # Float data, such as an EXR's highlights, has no depth to run past.
        if white and image.dtype.kind != "f" and (top := peak(image)) > top_of_depth(white):
            raise NoisebenchError(
                f"The image reaches level {top:g}, far above the white level of {white:g}. "
                "Give the white level as it is stored, or leave it out."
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
        return _float_white(image)
    step, top = infer_step(image), int(image.max())
    if top == 65535 or not step.is_integer() or step > 256:
        return 65535.0
    tops = [2**bits - step for bits in (10, 12, 14, 16)]
    # Levels that pile up at the top of a shallower depth show it: 8 bits in 16, or 10 in 12.
    if top in (255, *tops) and np.sum(image == top) > 2 * np.sum(image == int(top - step)) + 4:
        return float(top)
    if step < 4:
        return float(next((each for each in tops if top <= each), top))
    return tops[-1] + top % step


def _float_white(image: Image) -> float:
    """Whole numbers are a camera's codes in another type, and keep the white of their depth."""
    top, sample = peak(image), sample_rows(image)
    if not (1 < top <= 65535 and np.array_equal(sample, np.rint(sample.clip(0)))):
        return max(1.0, top)
    return 255.0 if top <= 255 else infer_white(np.nan_to_num(image).clip(0, top).astype(np.uint16))


def peak(image: Image) -> float:
    """The highest finite level."""
    if image.dtype.kind == "f":
        return float(image.max(initial=0, where=np.isfinite(image)))
    return float(image.max())


def top_of_depth(white: float) -> float:
    """Raw files often run past the white level that they declare, though not past their depth."""
    return 2.0 ** math.ceil(math.log2(white + 1)) - 1


def sample_rows(image: Image) -> Image:
    """About 100,000 values in whole rows; an odd stride meets both rows of a mosaic."""
    return image[:: min(image.size // 100_000, len(image) // 16) | 1]
