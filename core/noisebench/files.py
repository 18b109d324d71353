"""Reading and writing users' files so that a failure is explained and loses nothing."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from noisebench.errors import NoisebenchError

StrPath = str | os.PathLike[str]

MAX_TEXT_BYTES = 16 * 2**20


def read_text(path: StrPath) -> str:
    """A text file's content, the same with or without Notepad's byte order mark and CRLF."""
    path = Path(path)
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
    target = Path(path).resolve()
    scratch = target.parent / f".noisebench-{secrets.token_hex(4)}{target.suffix}"
    try:
        scratch.touch(exist_ok=False)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if target.is_file():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        raise NoisebenchError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Nothing was changed; choose another place."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: StrPath, text: str, *, encoding: str = "utf-8") -> None:
    """Write `text` whole or not at all."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding=encoding, newline="")
