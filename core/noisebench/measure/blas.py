"""Keeps the measurement's many small matrix products on one thread.

BLAS's workers spin while they wait for each other, which makes such products many times slower
whenever another core is busy.
"""

from contextlib import ContextDecorator, ExitStack
from threading import Lock

import numpy  # noqa: F401 (the controller sees only the libraries that are loaded)
from threadpoolctl import ThreadpoolController


class _OneThread(ContextDecorator):
    """The limit is the whole process's, so the first thread in sets it and the last lifts it."""

    def __init__(self) -> None:
        self._libraries, self._limit = ThreadpoolController(), ExitStack()
        self._lock, self._users = Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit.enter_context(self._libraries.limit(limits=1, user_api="blas"))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.close()


one_blas_thread = _OneThread()
"""A decorator."""
