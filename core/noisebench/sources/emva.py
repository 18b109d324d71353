"""EMVA 1288 descriptors: a text file that lists the images of each exposure."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from noisebench.errors import SourceError
from noisebench.files import read_text
from noisebench.image.arrays import Image, check_size
from noisebench.image.encoding import infer_step
from noisebench.sources.folder import FolderSource

_FORMS = {
    "v": "v VERSION",
    "n": "n BITS WIDTH HEIGHT",
    "b": "b EXPOSURE_NS PHOTONS",
    "d": "d EXPOSURE_NS",
    "i": "i PATH",
}
_NEWEST_VERSION = 4
_TELLING_LINES = (rb"n(\s+\d+){3}", rb"[bd](\s+\d[\d.,e+-]*){1,2}", rb"i\s.*\.\w{3,4}\"?")


class EmvaPoint(NamedTuple):
    """The images of one exposure: two make a temporal point, more a spatial one."""

    exposure_ns: float
    photons: float | None
    """Mean photons per pixel; `None` in the dark."""
    paths: tuple[Path, ...]


class EmvaSource(FolderSource):
    """A measurement series. Its frames differ in exposure: take them by `points`, with `read`."""

    def __init__(self, path: Path) -> None:
        descriptor = _Descriptor(path)
        self.points = descriptor.points()
        self.bits, *self._size = descriptor.format
        super().__init__([image for point in self.points for image in point.paths], path.name)
        first = super().read(self.paths[0])
        spare_bits = max(0, 8 * first.itemsize - self.bits)
        shift = spare_bits if infer_step(first) >= 2**spare_bits else 0
        self._white = (2**self.bits - 1) << shift
        self.encoding = self.encoding.override(white_level=self._white)
        self._check(first, self.paths[0])

    def read(self, path: Path) -> Image:
        return self._check(super().read(path), path)

    def _check(self, image: Image, path: Path) -> Image:
        (width, height), peak = self._size, image.max()
        if image.shape[:2] != (height, width) or peak > self._white:
            raise SourceError(
                f"{path} is {image.shape[1]}×{image.shape[0]} with levels up to {peak}, but "
                f"{self.name} declares {width}×{height} at {self.bits} bits. Correct its `n` line."
            )
        return image


def is_descriptor(head: bytes) -> bool:
    """Whether a file that starts with `head` has two kinds of a descriptor's lines."""
    return sum(bool(re.search(rb"(?im)^\s*%b\s*$" % line, head)) for line in _TELLING_LINES) >= 2


@dataclass
class _Entry:
    line: int
    exposure_ns: float
    photons: float | None
    paths: list[Path] = field(default_factory=list)


class _Descriptor:
    """The parsed text."""

    def __init__(self, path: Path) -> None:
        self.path, self.line = path, 0
        self.format: tuple[int, ...] = ()
        self._entries: list[_Entry] = []
        self._listed: dict[Path, int] = {}
        for self.line, text in enumerate(read_text(path).splitlines(), 1):
            key, *values = text.split(maxsplit=1) or ["#"]
            if not key.startswith("#"):
                self._take(key.lower(), "".join(values).strip())

    def _error(self, cause: str, line: int | None = None) -> SourceError:
        return SourceError(
            f"{self.path}, line {line or self.line}: {cause}. "
            "Correct the descriptor, or export it again."
        )

    def _take(self, key: str, value: str) -> None:
        if key not in _FORMS:
            raise self._error(f"{key[:40]!r} is not an EMVA 1288 key ({', '.join(_FORMS)})")
        if key == "i":
            self._take_image(value)
        elif key == "v":
            major = value.partition(".")[0]
            if major.isdecimal() and float(major) > _NEWEST_VERSION:
                raise self._error(f"version {value} is newer than {_NEWEST_VERSION}.x")
        elif key == "n":
            numbers = self._numbers(key, value)
            bits, width, height = whole = tuple(map(int, numbers))
            if whole != numbers or not 1 <= bits <= 16 or not width * height:
                raise self._error(f"`n {value}` is impossible: give up to 16 bits, and a size")
            if self.format not in ((), whole):
                raise self._error("a second `n` line contradicts the first")
            check_size(width, height, f"The frame size in {self.path}")
            self.format = whole
        else:
            exposure, *photons = self._numbers(key, value)
            self._entries.append(_Entry(self.line, exposure, photons[0] if photons else None))

    def _numbers(self, key: str, value: str) -> tuple[float, ...]:
        try:
            numbers = tuple(map(float, value.partition("#")[0].split()))
        except ValueError:
            numbers = ()
        if len(numbers) != _FORMS[key].count(" "):
            raise self._error(
                f"`{key} {value[:60]}` is truncated, or not `{_FORMS[key]}` "
                "in numbers with a decimal point"
            )
        if not all(0 <= number < math.inf for number in numbers):
            raise self._error(f"`{key} {value}` is impossible: numbers must be 0 or more")
        return numbers

    def _take_image(self, value: str) -> None:
        if not self._entries:
            raise self._error("an image comes before any `b` or `d` line")
        image = self.path.parent / PureWindowsPath(value.strip('"')).as_posix()
        try:
            found = image.is_file()
        except OSError:
            found = False
        if not found:
            raise self._error(f"the image {value!r} is missing, or the descriptor is truncated")
        if self._listed.setdefault(image, self.line) != self.line:
            raise self._error(f"{value!r} was already listed on line {self._listed[image]}")
        self._entries[-1].paths.append(image)

    def points(self) -> tuple[EmvaPoint, ...]:
        if not self.format:
            raise self._error(f"the file ends without a line `{_FORMS['n']}`, as if truncated")
        if not self._entries:
            raise self._error("the file ends before any `b` or `d` line, so it is truncated")
        dark = {entry.exposure_ns for entry in self._entries if entry.photons is None}
        for entry in self._entries:
            if len(entry.paths) < 2:
                raise self._error(
                    "this point has fewer than two images, as if truncated", entry.line
                )
            if entry.exposure_ns not in dark:
                raise self._error(
                    "no dark point has this exposure, as if the file were truncated", entry.line
                )
        return tuple(EmvaPoint(e.exposure_ns, e.photons, tuple(e.paths)) for e in self._entries)
