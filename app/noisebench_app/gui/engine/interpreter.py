"""Settings of the interpreter for a window that stays open all day beside busy threads."""

import ctypes
import gc
import platform
import sys
import time

_SWITCH_INTERVAL_S = 0.0005
_LONG_COLLECTION_S = 0.015
_M_ARENA_MAX = -8  # malloc.h


def keep_memory_flat() -> None:
    """Let all threads share one heap.

    glibc gives each new thread another, and each keeps the room of its freed frames: switching
    sources then creeps toward 1 GB, where one heap stays at half of that.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def keep_pauses_short() -> None:
    # Painting crosses between Qt and Python hundreds of times, and each crossing may wait this
    # long for a busy thread. The default is 5 ms.
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    started = 0.0

    def freeze_if_slow(phase: str, collection: dict[str, int]) -> None:
        """A full collection stops every thread, for 100 ms once numba is loaded.

        What survives a slow one is modules and compiled code, which need not be walked again.
        """
        nonlocal started
        if phase == "start":
            started = time.thread_time()
        elif collection["generation"] == 2 and time.thread_time() - started > _LONG_COLLECTION_S:
            gc.freeze()

    gc.freeze()
    gc.callbacks.append(freeze_if_slow)
