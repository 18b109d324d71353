"""The command line. Exit codes: 0 done, 1 a check failed, 2 bad input or an untrusted result."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from noisebench.errors import NoisebenchError
from noisebench_app.cli.parser import parse


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # Not every terminal can spell σ.
    # Our matrices are small, and OpenBLAS's idle threads spin on cores that the previews need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    options = parse(sys.argv[1:] if arguments is None else arguments)
    module, function = options.run.split(".")
    if arguments is None and module != "launch":
        _spare_full_collections()
    try:
        # Importing only the command that runs keeps the others' libraries out of its start-up.
        return int(getattr(import_module(f"{__name__}.{module}"), function)(options) or 0)
    except NoisebenchError as error:
        from noisebench.sources import redact  # An address may be typed where a file belongs.

        print(f"noisebench: {redact(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("noisebench: interrupted.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # As in `noisebench show ... | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _spare_full_collections() -> None:
    """Walking numba's objects, as it loads and again at exit, is a third of a short command."""
    young, middle, _ = gc.get_threshold()
    gc.set_threshold(young, middle, 1000)
    atexit.register(gc.freeze)
