"""Reading and writing users' files so that a failure is explained and loses nothing."""

import os
import reprlib
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from noisebench.errors import NoisebenchError

StrPath = str | os.PathLike[str]

MAX_TEXT_BYTES = 16 * 2**20


def as_path(path: object) -> Path:
    """What a caller gave as a path, checked."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise NoisebenchError(f"{reprlib.repr(path)} is not a path. Give a string or a `Path`.")
    return Path(path)


def read_text(path: StrPath) -> str:
    """A text file's content, the same with or without Notepad's byte order mark and CRLF."""
    path = as_path(path)
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise NoisebenchError(
                f"{path} is larger than {MAX_TEXT_BYTES >> 20} MB, the limit for a text file. "
                "Check that it is the file you meant."
            )
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise NoisebenchError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise NoisebenchError(
            f"{path} is not UTF-8 text. Check that it is the file you meant, and save it as UTF-8."
        ) from error


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path to write; it takes the place of `path` only once it is whole on disk.

    The scratch file keeps the suffix, for writers that choose their format by it.
    """
    check_replaceable(path)
    target = Path(path).resolve()
    scratch = _scratch(target.parent, target.suffix)
    try:
        scratch.touch(exist_ok=False)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if target.is_file():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


@contextmanager
def filling(folder: StrPath) -> Iterator[Path]:
    """Yield a scratch folder to fill; its files move into `folder` only once all are written."""
    target = Path(folder).resolve()
    scratch = _scratch(target if os.path.isdir(target) else target.parent)  # noqa: PTH112
    try:
        scratch.mkdir()
        yield scratch
        paths = list(scratch.iterdir())
        for path in paths:
            check_replaceable(target / path.name)
        target.mkdir(exist_ok=True)
        for path in paths:
            path.replace(target / path.name)
    except OSError as error:
        raise _unwritable(folder, error) from error
    finally:
        with suppress(OSError):  # Renaming first stops threads that are still writing to it.
            shutil.rmtree(scratch.rename(_scratch(scratch.parent)))


def write_text(path: StrPath, text: str, *, encoding: str = "utf-8") -> None:
    """Write `text` whole or not at all."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding=encoding, newline="")


def check_replaceable(path: StrPath) -> None:
    """A rename heeds no write protection, and would put a file in the place of a device."""
    try:
        mode = as_path(path).stat().st_mode
    except OSError:
        return  # Nothing is there to lose.
    if not (stat.S_ISREG(mode) and mode & stat.S_IWUSR):
        cause = "is read-only" if stat.S_ISREG(mode) else "is a folder, device or pipe"
        raise NoisebenchError(f"Cannot write {path}: it {cause}. Name another file.")


def _scratch(folder: Path, suffix: str = "") -> Path:
    return folder / f".noisebench-{secrets.token_hex(4)}{suffix}"


def _unwritable(path: StrPath, error: OSError) -> NoisebenchError:
    return NoisebenchError(
        f"Cannot write {path}: {error.strerror or error}. Nothing was lost; choose another place."
    )
