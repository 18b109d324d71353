"""One image file, or a stack of frames in one file."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from noisebench.image.arrays import Image
from noisebench.model.capture import Settings
from noisebench.sources.base import Source
from noisebench.sources.formats.dumps import RawLayout
from noisebench.sources.formats.reader import open_stored
from noisebench.sources.uniform import Uniform, is_mono

# EXIF orientation -> (mirrored first, then quarter turns counterclockwise)
_UPRIGHT = {2: (1, 0), 3: (0, 2), 4: (1, 2), 5: (1, 1), 6: (0, 3), 7: (1, 3), 8: (0, 1)}


class StackSource(Source):
    """The images of one file, decoded as they are asked for."""

    length: int

    def __init__(self, path: Path, raw: RawLayout | None = None) -> None:
        self._stored = stored = open_stored(path, raw)
        self.path, self.name, self.length = path, path.name, stored.count
        self.encoding, self.compression = stored.encoding, stored.compression
        try:
            self._first: Image | None = stored.read(0)
            samples = map(self._read, sorted({0, self.length // 2, self.length - 1}))
            self._uniform = Uniform(self._first, "frame 1", mono=is_mono(samples))
        except BaseException:
            self.close()
            raise

    def _read(self, index: int) -> Image:
        return self._first if index == 0 and self._first is not None else self._stored.read(index)

    def __iter__(self) -> Iterator[Image]:
        for index in range(self.length):
            image = self._uniform(self._read(index), f"frame {index + 1} of {self.path}")
            self._first = None  # The caller owns it now.
            if self._stored.orientation in _UPRIGHT:
                mirrored, turns = _UPRIGHT[self._stored.orientation]
                image = np.rot90(image[:, ::-1] if mirrored else image, turns).copy()
            yield image

    def settings(self) -> Settings:
        return dict(self._stored.settings)

    def units(self) -> dict[str, str]:
        return dict(self._stored.units)

    def close(self) -> None:
        self._stored.close()
