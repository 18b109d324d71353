"""What is asked of a source, and what it reports, as values that can cross threads."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from noisebench.image.encoding import Encoding
from noisebench.model.capture import Settings
from noisebench.sources import EmvaSource, FolderSource, RawLayout, open_source, redact
from noisebench.sources.base import Camera, Control, Mode, Source
from noisebench.sources.demo import DemoCamera

DEMO = "demo"


@dataclass(frozen=True)
class Request:
    """A source to open, with what the user declared about its frames."""

    address: str = field(repr=False)  # It may hold a password.
    bayer: str | None = None
    black_level: float | None = None
    white_level: float | None = None
    raw: RawLayout | None = None

    @property
    def is_device(self) -> bool:
        numbered = self.address.isdecimal() and not os.path.exists(self.address)  # noqa: PTH110
        return numbered or self.address.startswith(("/dev/video", "/dev/v4l/"))

    @property
    def path(self) -> Path | None:
        """The file or folder, if the source is one."""
        named = self.address == DEMO or self.is_device or "://" in self.address
        return None if named else Path(self.address).absolute()

    @property
    def label(self) -> str:
        """Safe to show."""
        return Path(redact(self.address)).name if self.path else redact(self.address)

    def competes_with(self, other: "Request") -> bool:
        """Whether the two cannot be open at once. Two cameras may not fit on one USB bus."""
        return self.address == other.address or (self.is_device and other.is_device)

    def open(self) -> Source:
        source = open_source(
            self.address,
            bayer=self.bayer,
            black_level=self.black_level,
            white_level=self.white_level,
            raw=self.raw,
        )
        if isinstance(source, DemoCamera):
            source.paced = True
        return source


@dataclass(frozen=True)
class SourceState:
    """A source at one moment."""

    name: str
    live: bool
    length: int | None
    encoding: Encoding
    compression: str | None
    settings: Settings
    units: dict[str, str]
    is_emva: bool
    files: tuple[Path, ...]
    """The frames of a folder."""
    skipped: tuple[Path, ...]
    """Its other images."""
    mode: Mode | None
    modes: tuple[Mode, ...]
    controls: tuple[Control, ...]
    faults: frozenset[str] | None
    """The faults that are switched on; `None` unless this is the demo camera."""

    @classmethod
    def of(cls, source: Source, modes: tuple[Mode, ...]) -> Self:
        return cls(
            source.name,
            source.live,
            source.length,
            source.encoding,
            source.compression,
            source.settings(),
            source.units(),
            isinstance(source, EmvaSource),
            source.paths if isinstance(source, FolderSource) else (),
            source.skipped if isinstance(source, FolderSource) else (),
            source.mode if isinstance(source, Camera) else None,
            modes,
            tuple(source.controls()) if isinstance(source, Camera) else (),
            frozenset(source.faults) if isinstance(source, DemoCamera) else None,
        )

    @property
    def is_still(self) -> bool:
        return self.length == 1

    def control(self, name: str) -> Control | None:
        return next((control for control in self.controls if control.name == name), None)
