"""Hot loops: compiled by numba, free of the GIL, and spread over the cores by rows."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import pairwise
from typing import Any, TypeVar, cast

import llvmlite.binding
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
# Let a loop that mixes narrow and wide numbers fill its vectors with the narrow ones.
llvmlite.binding.set_option("", "-vectorizer-maximize-bandwidth")


def kernel(function: Function) -> Function:
    """Compile `function` on first use, and keep the machine code for later runs."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # No folder is writable.
        return cast(Function, numba.njit(**_OPTIONS)(function))


def in_bands(work: Callable[[int, int], Result], rows: int, most: int = 0) -> list[Result]:
    """Call `work(start, stop)` on one band of `rows` per core, or on the `most` bands."""
    bands = max(1, min(CORES, most or CORES, rows // _MIN_BAND_ROWS))
    limits = pairwise(rows * band // bands for band in range(bands + 1))
    return side_by_side(*(partial(work, *band) for band in limits))


def side_by_side(first: Callable[[], Result], *rest: Callable[[], Result]) -> list[Result]:
    """The results of jobs that run at once.

    numba's own `parallel=True` aborts the process when two threads use it at once.
    """
    others = [(_pool().submit(job), job) for job in rest]
    # A job that no thread has begun, because they are busy, is quicker done here.
    return [first(), *(job() if future.cancel() else future.result() for future, job in others)]


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(CORES, "bands")


if hasattr(os, "register_at_fork"):  # A forked child has none of the threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)
