"""The channels of mono, RGB and Bayer images."""

from typing import Literal, cast, get_args

from noisebench.errors import NoisebenchError
from noisebench.image.arrays import Image

Bayer = Literal["RGGB", "BGGR", "GRBG", "GBRG"]
BAYER_CHOICES = f"one of {', '.join(get_args(Bayer))}, or none for a mono camera"

MONO = ("Y",)
RGB = ("R", "G", "B")
MOSAIC = ("R", "Gr", "Gb", "B")


def as_bayer(pattern: str | None) -> Bayer | None:
    """A pattern as a user typed it, checked. "none" says that there is no mosaic."""
    if (name := str(pattern).upper()) == "NONE":
        return None
    if name not in get_args(Bayer):
        raise NoisebenchError(f"{pattern!r} is not a Bayer pattern. Use {BAYER_CHOICES}.")
    return cast(Bayer, name)


def channel_names(image: Image, bayer: Bayer | None) -> tuple[str, ...]:
    if image.ndim == 3 and bayer:
        raise NoisebenchError("The image is RGB, not a mosaic. Leave out the `bayer` option.")
    return RGB if image.ndim == 3 else MOSAIC if bayer else MONO


def cell_offsets(bayer: Bayer) -> tuple[tuple[int, int], ...]:
    """`(row, column)` of R, Gr, Gb and B within the 2×2 cell. Gr shares its rows with R."""
    row, column = divmod(bayer.index("R"), 2)
    return (row, column), (row, 1 - column), (1 - row, column), (1 - row, 1 - column)


def planes(image: Image, bayer: Bayer | None) -> list[Image]:
    """A 2-D view per channel, in the order of `channel_names`."""
    if image.ndim == 3:
        return [image[..., channel] for channel in range(3)]
    if bayer is None:
        return [image]
    return [image[row::2, column::2] for row, column in cell_offsets(bayer)]
