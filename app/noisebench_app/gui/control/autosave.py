"""Profiles that the user has not saved, kept on disk until they are saved or discarded."""

from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from PySide6.QtCore import QLockFile

from noisebench.errors import NoisebenchError
from noisebench.model.profile import Profile

UNFINISHED = "unfinished"


class Autosave:
    """One locked folder per window, so that a second window takes none of the first one's files.

    Its methods touch the disk: call them in order on one background thread.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = root / uuid4().hex
        self._lock = _lock_of(self._folder)

    def new_path(self, *, unfinished: bool = False) -> Path:
        return self._folder / f"{UNFINISHED if unfinished else 'profile'}-{uuid4().hex}.json"

    def save(self, profile: Profile, path: Path) -> None:
        self._claim()
        profile.save(path)

    def discard(self, path: Path) -> None:
        with suppress(OSError):
            path.unlink()

    def recover(self) -> list[Path]:
        """Take over what closed or crashed windows left behind, oldest first."""
        recovered = []
        with suppress(OSError):
            for folder in self._root.glob("*/"):
                if folder != self._folder and (lock := _lock_of(folder)).tryLock(0):
                    for path in list(folder.glob("[!.]*.json")):
                        self._claim()
                        recovered.append(path.rename(self._folder / path.name))
                    lock.unlock()
                    _remove_if_empty(folder)
        return sorted(recovered, key=lambda path: path.stat().st_mtime)

    def close(self) -> None:
        self._lock.unlock()
        _remove_if_empty(self._folder)

    def _claim(self) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise NoisebenchError(f"Cannot write in {self._root}: {error.strerror}.") from error
        if not self._lock.isLocked():
            self._lock.tryLock(0)


def _lock_of(folder: Path) -> QLockFile:
    lock = QLockFile(str(folder / "lock"))
    lock.setStaleLockTime(0)  # Stale only once its process is gone.
    return lock


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        for scratch in folder.glob(".*"):  # What a kill left in the middle of a write.
            scratch.unlink()
        folder.rmdir()
