"""What every method of edge detection offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

from noisebench.edges.rows import window_about
from noisebench.errors import NoisebenchError
from noisebench.image.arrays import BoolArray, FloatArray, Image
from noisebench.image.channels import Bayer, cell_offsets
from noisebench.model.profile import Profile


@dataclass(frozen=True, eq=False)
class Edges:
    """Two boolean `(H, W)` maps."""

    mask: BoolArray
    """The edges, thinned."""
    significant: BoolArray
    """Every pixel at which noise does not explain the change. It includes `mask`."""


class Reading(NamedTuple):
    """One channel of one pixel."""

    difference: float
    """The change that the method tests, DN."""
    allowance: float
    """The largest such change that noise explains, DN."""


def false_rate(confidence: float) -> float:
    """The share of flat pixels that may be marked at `confidence`, which is checked."""
    if not (isinstance(confidence, Real) and 0.5 <= confidence <= 1 - 1e-12):
        raise NoisebenchError(
            f"A confidence of {confidence!r} cannot be used. "
            "Give a share from 0.5 up to but not including 1, such as 0.99 for 99%."
        )
    return 1 - float(confidence)


@dataclass(eq=False)
class EdgeScore(ABC):
    """The evidence for edges in one image. Keep it to try several confidences quickly."""

    image: Image
    profile: Profile
    bayer: Bayer | None
    white: float

    @abstractmethod
    def at(self, confidence: float) -> Edges:
        """The edges at `confidence`."""

    @abstractmethod
    def measure(self, confidence: float) -> FloatArray:
        """`(H, W)` for a heat map: by how many allowances a pixel passes its own, or else 0."""

    def inspect(self, x: int, y: int, confidence: float) -> dict[str, Reading]:
        """The test at one pixel, by channel name. A mosaic's pixel has only its own channel."""
        height, width = self.image.shape[:2]
        if not (0 <= x < width and 0 <= y < height):
            raise NoisebenchError(f"({x}, {y}) is outside the {width}×{height} image.")
        return self._inspect(int(x), int(y), false_rate(confidence))

    @abstractmethod
    def _inspect(self, x: int, y: int, rate: float) -> dict[str, Reading]: ...

    def _window(self, x: int, y: int) -> tuple[list[int], FloatArray]:
        """A pixel's channel indices, and `(5, 5, channels)` of their levels about it."""
        channels, plane = list(range(len(self.profile.channels))), self.image
        if self.bayer:
            channels = [cell_offsets(self.bayer).index((y % 2, x % 2))]
            plane, x, y = plane[y % 2 :: 2, x % 2 :: 2], x // 2, y // 2
        return channels, window_about(plane, x, y, 2)
