"""Lossless recordings: a folder of TIFF frames, and a note of what their source declared."""

import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from noisebench.errors import NoisebenchError, SourceError
from noisebench.files import StrPath, read_text, write_text
from noisebench.image.arrays import Image
from noisebench.image.encoding import Encoding
from noisebench.model.capture import Capture
from noisebench.model.record import Record
from noisebench.sources.base import Source
from noisebench.sources.folder import FolderSource
from noisebench.sources.formats.writer import write_image
from noisebench.sources.listing import list_visible

NOTE_NAME = "noisebench-recording.json"

_VERSION = 1
_WRITERS = 3  # They mostly wait for the disk.
_MAX_BYTES_WAITING = 128 * 2**20


class _Note(Record):
    version: int
    encoding: Encoding
    capture: Capture


class Recorder:
    """Writes frames into the new or empty folder `path`, which `open_source` replays.

    Each frame is a whole file of its own, so a crash loses only those still being written.
    `encoding` is noted in place of the source's.
    """

    def __init__(self, path: StrPath, source: Source, encoding: Encoding | None = None) -> None:
        self.path, self.frames = Path(path), 0
        self._source, self._dropped_before = source, source.dropped
        self._encoding, self._capture = encoding or source.encoding, source.capture()
        if self.path.is_file() or (self.path.is_dir() and list_visible(self.path)):
            raise NoisebenchError(
                f"Cannot record into {path}: it already holds data. Name a new or empty folder."
            )
        self._made_folder = not self.path.exists()
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise NoisebenchError(
                f"Cannot record into {path}: {error.strerror}. Choose another place."
            ) from error
        self._write_note()
        self._pool = ThreadPoolExecutor(_WRITERS, "recorder")
        self._writes: deque[Future[None]] = deque()

    def add(self, frame: Image) -> None:
        """Queue a frame. It waits only if the disk falls behind, and raises if a write failed."""
        writes = self._writes
        while writes and (writes[0].done() or len(writes) * frame.nbytes > _MAX_BYTES_WAITING):
            writes.popleft().result()
        self.frames += 1
        path = self.path / f"frame_{self.frames:06}.tif"
        writes.append(self._pool.submit(write_image, path, frame.copy()))

    def close(self) -> None:
        """Finish writing. A recording without frames leaves nothing behind."""
        self._pool.shutdown()
        while self._writes:
            self._writes.popleft().result()
        if self.frames:
            self._write_note()
            return
        with suppress(OSError):
            (self.path / NOTE_NAME).unlink()
            if self._made_folder:
                self.path.rmdir()

    def _write_note(self) -> None:
        dropped = max(0, self._source.dropped - self._dropped_before)
        capture = self._capture.model_copy(update={"frames": self.frames, "dropped": dropped})
        note = _Note(version=_VERSION, encoding=self._encoding, capture=capture)
        write_text(self.path / NOTE_NAME, note.model_dump_json(indent=2))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def is_recorded_frame(path: Path) -> bool:
    return (
        bool(re.fullmatch(r"frame_\d{6,}\.tif", path.name)) and (path.parent / NOTE_NAME).exists()
    )


class RecordingSource(FolderSource):
    """A recording's frames, with the encoding, settings and compression of their source."""

    def __init__(self, folder: Path, paths: list[Path]) -> None:
        note = _read_note(folder / NOTE_NAME)
        super().__init__(paths, note.capture.source)
        self.encoding = note.encoding
        self._settings, self._units = note.capture.settings, note.capture.units
        self.compression, self.dropped = note.capture.compression, note.capture.dropped

    def _is_mono(self, samples: Iterator[Image]) -> bool:
        return False  # The source decided that already.


def _read_note(path: Path) -> _Note:
    try:
        note = _Note.model_validate_json(read_text(path))
    except ValidationError as error:
        raise SourceError(
            f"{path} is truncated, damaged or from a newer version ({error.errors()[0]['msg']}). "
            "Restore it, or delete it to read the frames without their levels and settings."
        ) from error
    if note.version > _VERSION:
        raise SourceError(f"{path} is from a newer version of Noisebench. Update to replay it.")
    return note
