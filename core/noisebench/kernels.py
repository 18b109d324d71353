"""Hot loops: compiled by numba, free of the GIL, and spread over the cores by rows."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")

CORES = os.cpu_count() or 1
_MIN_BAND_ROWS = 32
# Reordering lets sums vectorize; NaN and infinity keep their meaning.
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
}


def kernel(function: Function) -> Function:
    """Compile `function` on first use, and keep the machine code for later runs."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # No folder is writable.
        return cast(Function, numba.njit(**_OPTIONS)(function))


def in_bands(work: Callable[[int, int], Result], rows: int) -> list[Result]:
    """Call `work(start, stop)` on one band of `rows` per core, and return the results in order.

    numba's own `parallel=True` aborts the process when two threads use it at once.
    """
    bands = max(1, min(CORES, rows // _MIN_BAND_ROWS))
    first, *rest = pairwise(rows * band // bands for band in range(bands + 1))
    others = [(_pool().submit(work, *band), band) for band in rest]
    # A band that no thread has begun, because they are busy, is quicker done here.
    return [work(*first), *(work(*band) if job.cancel() else job.result() for job, band in others)]


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(CORES, "bands")


if hasattr(os, "register_at_fork"):  # A forked child has none of the threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)
