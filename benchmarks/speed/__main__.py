"""Time Noisebench beside its peers, and print Markdown tables. Run it on a quiet machine."""

import argparse
import os
import platform
import tempfile
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import psutil

from benchmarks.speed.run import Run

SECTIONS = ("api", "cli", "window", "scale", "soak")
_LIBRARIES = ("numpy", "numba", "scipy", "scikit-image", "PySide6-Essentials")


def describe_machine():
    import cv2

    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    return (
        f"{next(models, platform.machine())}, {os.cpu_count()} cores "
        f"({psutil.cpu_percent(0.5):.0f}% busy before the run), "
        f"{psutil.virtual_memory().total / 1e9:.0f} GB, {platform.system()}. "
        f"Noisebench {version('noisebench')}, Python {platform.python_version()}, "
        f"OpenCV {cv2.__version__}, {libraries}."
    ) + "".join(f" {name}={n}." for name, n in os.environ.items() if name.endswith("_NUM_THREADS"))


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; by default no soak")
    parser.add_argument(
        "--only", default="", metavar="WORDS", help='rows with all of these, as in "contour 1080p"'
    )
    parser.add_argument("--minutes", type=float, default=20, help="of the soak (default: 20)")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no section is named {', '.join(unknown)}")
    print(describe_machine(), end="\n\n", flush=True)
    for section in options.sections or SECTIONS[:-1]:
        with tempfile.TemporaryDirectory(prefix="noisebench-speed-") as folder:
            for kind in ("CONFIG", "DATA", "STATE"):
                os.environ[f"XDG_{kind}_HOME"] = folder
            run = Run(Path(folder), options.only, options.minutes)
            import_module(f"benchmarks.speed.{section}").main(run)


if __name__ == "__main__":
    main()
