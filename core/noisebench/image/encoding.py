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
    """DN between neighboring codes: 16 for 12 bits shifted up into 16, 0 for float data."""
    if image.dtype.kind == "f":
        return 0.0
    bits = int(np.bitwise_or.reduce(image, axis=None))
    return float(bits & -bits) if bits else 1.0


def infer_white(image: Image) -> float:
    """The top code of the shallowest usual depth (8, 10, 12, 14 or 16 bits) that holds `image`."""
    if image.dtype == np.uint8:
        return 255.0
    if image.dtype.kind == "f":
        return max(1.0, float(image.max(initial=0, where=np.isfinite(image))))
    step = infer_step(image)
    if step > 1:
        return 65536 - step
    peak = int(image.max())
    return float(next(2**bits - 1 for bits in (8, 10, 12, 14, 16) if peak < 2**bits))
