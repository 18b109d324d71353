"""What every source of frames offers, and what a camera adds."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from noisebench.image.arrays import Image
from noisebench.image.encoding import Encoding
from noisebench.model.capture import Capture, Settings


class Source(ABC):
    """A context manager and an iterable of images. One thread uses it at a time."""

    name: str
    """Safe to show and to store: it never holds a password."""
    encoding = Encoding()
    length: int | None = None
    """Frames in a finite source, if known. Iterating it again starts over."""
    live = False
    """It never ends; instead, iterating raises `SourceLostError` if the frames stop."""
    compression: str | None = None
    """The lossy codec that the frames went through."""
    dropped = 0
    """Frames lost so far."""
    after_gap = False
    """Frames were skipped on purpose, as in a pause, just before the one yielded last."""

    @abstractmethod
    def __iter__(self) -> Iterator[Image]:
        """Frames, each a new array that the caller may keep."""

    def settings(self) -> Settings:
        """What a profile records, such as "exposure", "gain", "white_balance" and "format"."""
        return {}

    def units(self) -> dict[str, str]:
        """Of those settings that have one."""
        return {}

    def capture(self) -> Capture:
        """What a profile or a recording keeps of the source."""
        return Capture(
            source=self.name,
            settings=self.settings(),
            units=self.units(),
            compression=self.compression,
        )

    def close(self) -> None:  # noqa: B027 (most sources hold nothing)
        """Release the source."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@dataclass(frozen=True)
class Mode:
    """A frame size and pixel format."""

    width: int
    height: int
    format: str

    def __str__(self) -> str:
        return f"{self.width}×{self.height} {self.format}"


@dataclass(frozen=True)
class Control:
    """One of a camera's settings: what was asked of it beside what it reports."""

    name: str
    """One of "exposure", "gain" and "white_balance"."""
    unit: str
    actual: float
    asked: float | None = None
    automatic: bool | None = None
    """Whether the camera still adjusts it; `None` if it does not say."""
    limits: tuple[float, float] | None = None


class Camera(Source):
    """A live source with controls. Closing it restores the settings that it was found with."""

    live = True
    mode: Mode

    @abstractmethod
    def modes(self) -> list[Mode]:
        """The modes on offer, best for measuring first: uncompressed, then deep."""

    @abstractmethod
    def set_mode(self, mode: Mode) -> None:
        """Switch mode, between any two frames. `encoding` and `compression` follow."""

    @abstractmethod
    def controls(self) -> list[Control]:
        """The controls that this camera has."""

    @abstractmethod
    def set_control(self, name: str, value: float) -> Control:
        """Lock a control at `value`. The next frame has the new setting."""

    @abstractmethod
    def lock(self) -> None:
        """Hold exposure, gain and white balance where they are."""

    def settings(self) -> Settings:
        return {"format": self.mode.format} | {c.name: c.actual for c in self.controls()}

    def units(self) -> dict[str, str]:
        return {control.name: control.unit for control in self.controls() if control.unit}
