"""A file for unexpected errors, from any thread, with no password in it."""

import logging
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from noisebench import __version__
from noisebench.sources import redact

log = logging.getLogger("noisebench")


class ErrorLog(RotatingFileHandler):
    """Writes errors to `path`, which is made only when there is one, and tells `notify`."""

    def __init__(self, path: Path, notify: Callable[[str], None]) -> None:
        super().__init__(path, maxBytes=2**20, backupCount=1, encoding="utf-8", delay=True)
        self.setLevel(logging.ERROR)
        self.setFormatter(
            logging.Formatter(f"%(asctime)s {__version__} %(threadName)s: %(message)s")
        )
        self._folder, self._notify = path.parent, notify

    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # `emit` then reports on standard error.
            self._folder.mkdir(parents=True, exist_ok=True)
        super().emit(record)
        self._notify(record.getMessage())


def log_unexpected(error: BaseException | None) -> None:
    log.error("%s: %s", type(error).__name__, error, exc_info=error)


def log_uncaught_errors() -> None:
    """Log what no one catches, and carry on: the measurement outlives the error."""
    sys.excepthook = lambda _type, error, _traceback: log_unexpected(error)
    threading.excepthook = lambda failure: log_unexpected(failure.exc_value)
