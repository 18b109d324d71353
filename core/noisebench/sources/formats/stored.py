"""What the reader of every format returns, and how its failures are told."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from noisebench.errors import NoisebenchError, SourceError
from noisebench.image.arrays import Image
from noisebench.image.encoding import Encoding
from noisebench.model.capture import Settings

# Without a handler, Python would print these libraries' remarks on standard error.
for _library in ("imagecodecs", "tifffile"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Stored:
    """An open file whose header was read. `read(index)` decodes one of `count` images."""

    read: Callable[[int], Image]
    count: int = 1
    encoding: Encoding = field(default_factory=Encoding)
    compression: str | None = None
    settings: Settings = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    orientation: int = 1
    """EXIF's code for how a viewer turns the image."""
    close: Callable[[], None] = lambda: None


def truncated(path: Path) -> SourceError:
    return SourceError(f"{path} is truncated: it ends before its data does. Copy or save it again.")


def declared_white(top_code: int) -> float | None:
    """A top code that merely fills 8 or 16 bits says nothing about the camera."""
    return None if top_code in (255, 65535) else float(top_code)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn whatever a library raises on reading `path` into a message that names the file."""
    try:
        yield
    except NoisebenchError:
        raise
    except FileNotFoundError as error:
        raise SourceError(f"{path} does not exist. Check the path.") from error
    except Exception as error:  # Decoders answer damaged bytes with every kind of exception.
        if isinstance(error, OSError) and error.strerror:
            raise SourceError(
                f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
            ) from error
        raise SourceError(
            f"Cannot read {path}: it is truncated or damaged. Copy or save it again."
        ) from error
