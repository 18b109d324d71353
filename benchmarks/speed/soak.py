"""The window for a long time, switching sources and previews: nothing may pile up."""

import time
from itertools import cycle
from statistics import median

import psutil

from benchmarks.speed.driver import PREVIEWS, choose_platform, drive, in_window_process
from benchmarks.speed.run import judged, table
from noisebench.sources import write_video
from noisebench_app.gui.engine.state import DEMO

_PARTS = 4
_MEMORY_SLACK = 1.05
"""The allocator's own swings."""


def main(run):
    from benchmarks.speed.api import write_folder  # Not in the window's process.
    from benchmarks.speed.features import BUSY_CURVED, DEEP, SMALL

    write_video(video := run.folder / "clip.mkv", SMALL.frames(24), rate=30)
    folders = [
        write_folder(run.folder / case.layout, case.frames(16), ".tif")
        for case in (BUSY_CURVED, DEEP)
    ]
    sources = [*map(str, (video, *folders)), DEMO]
    table(
        f"**Soak** ({choose_platform()}). A round opens and measures a video, two folders and the "
        "demo camera, and shows every preview of each. Figures are medians at the rounds' ends, "
        "after a round of warming up. None may pass the first row's (memory: by "
        f"{_MEMORY_SLACK - 1:.0%}).",
        ["Minutes", "Rounds", "Memory (MB)", "Threads", "Handles"],
        in_window_process(_soak, run.folder, sources, run.minutes),
    )


def _soak(report, home, sources, minutes):
    process, previews = psutil.Process(), cycle(PREVIEWS)

    def one_round(driver):
        for source in sources:
            yield from driver.open(source)
            yield from driver.measure()
            for _ in range(len(PREVIEWS) + 1):  # So the next source opens under another preview.
                yield from driver.show(next(previews))
                yield from driver.wait(0.2)
        return process.memory_info().rss / 1e6, process.num_threads(), process.num_fds()

    def script(driver):
        yield from one_round(driver)
        start, rounds, limits = time.monotonic(), 0, None
        for part in range(1, _PARTS + 1):
            samples = []
            while not samples or time.monotonic() < start + 60 * minutes * part / _PARTS:
                samples.append((yield from one_round(driver)))
            rounds += len(samples)
            memory, *counts = used = [median(column) for column in zip(*samples, strict=True)]
            limits = limits or (memory * _MEMORY_SLACK, *counts)
            cells = (judged(f"{n:.0f}", n <= limit) for n, limit in zip(used, limits, strict=True))
            report((f"{(time.monotonic() - start) / 60:.1f}", rounds, *cells))

    drive(home, script)
