"""Frames stored one to a file."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path

from noisebench.errors import SourceError
from noisebench.image.arrays import Image
from noisebench.model.capture import Settings
from noisebench.sources.ahead import read_ahead
from noisebench.sources.base import Source
from noisebench.sources.formats.dumps import RawLayout
from noisebench.sources.formats.reader import open_stored
from noisebench.sources.formats.stored import Stored
from noisebench.sources.uniform import Uniform, is_mono


class FolderSource(Source):
    """The images at `paths`, in that order, as the sensor saw them: never turned upright."""

    length: int
    skipped: tuple[Path, ...] = ()
    """Images in the folder that are not among its frames, such as a preview."""

    def __init__(self, paths: Sequence[Path], name: str, raw: RawLayout | None = None) -> None:
        self.paths, self.name, self.length = tuple(paths), name, len(paths)
        self._raw = raw
        first, stored = self._load(paths[0])
        self.encoding, self.compression = stored.encoding, stored.compression
        self._settings, self._units = stored.settings, stored.units
        self._bayer = stored.encoding.bayer
        self._frame_bytes = first.nbytes
        others = (self._load(paths[index])[0] for index in (self.length // 2, -1))
        self._uniform = Uniform(first, paths[0].name, mono=self._is_mono(chain([first], others)))

    def _is_mono(self, samples: Iterator[Image]) -> bool:
        return is_mono(samples)

    def _load(self, path: Path) -> tuple[Image, Stored]:
        with closing(open_stored(path, self._raw)) as stored:
            if stored.count > 1:
                raise SourceError(
                    f"{path} is a stack of {stored.count} frames among other files. "
                    "Open the stack itself, or move it out of the folder."
                )
            return stored.read(0), stored

    def read(self, path: Path) -> Image:
        """One of the frames, checked against the first."""
        image, stored = self._load(path)
        if stored.encoding.bayer != self._bayer:
            raise SourceError(
                f"{path} has another color filter than {self.paths[0].name}. "
                "Use frames from one camera in one mode."
            )
        self.compression = self.compression or stored.compression
        return self._uniform(image, str(path))

    def __iter__(self) -> Iterator[Image]:
        return read_ahead(self.read, self.paths, frame_bytes=self._frame_bytes)

    def settings(self) -> Settings:
        return dict(self._settings)

    def units(self) -> dict[str, str]:
        return dict(self._units)
