"""Decoding the next frames while the caller works on this one."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_BYTES_AHEAD = 128 * 2**20


def read_ahead(
    read: Callable[[Item], Result], items: Iterable[Item], *, frame_bytes: int
) -> Iterator[Result]:
    """`map(read, items)`, in order, on every core and in bounded memory."""
    workers = max(1, min(os.cpu_count() or 1, 8, _MAX_BYTES_AHEAD // frame_bytes))
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(workers, "read-ahead")
    try:
        for item in items:
            pending.append(pool.submit(read, item))
            if len(pending) > workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        # The garbage collector may get here on a worker, which cannot wait for itself.
        pool.shutdown(wait=False, cancel_futures=True)
