"""Work that takes every frame of a feed: a measurement, a dark or flat step, a series."""

import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from noisebench.chart.layout import Chart
from noisebench.model.profile import Profile
from noisebench.sources import Recorder
from noisebench_app.gui.engine.backlog import Backlog
from noisebench_app.gui.engine.feed import Feed
from noisebench_app.gui.engine.slot import Slot
from noisebench_app.gui.engine.tap import Tap

if TYPE_CHECKING:
    from noisebench.measure.calibration import Snapshot

_SNAPSHOT_PERIOD_S = 0.3


class Job:
    """The window's handle on such work, which runs on a thread of its own."""

    def __init__(self, title: str, feed: Feed) -> None:
        self.title, self.feed = title, feed
        self.backlog = Backlog()
        self.snapshots: Slot[Snapshot] = Slot()

    def cancel(self) -> None:
        self.backlog.close(CancelledError())

    @contextmanager
    def staging(self, fault: str) -> Iterator[None]:
        """On the demo bench, do for a while what a technician would, such as cap the lens."""
        faults = self.feed.state.faults if self.feed.state else None
        if faults is None or fault in faults:
            yield
            return
        self.feed.call(lambda camera: camera.faults.add(fault))
        try:
            yield
        finally:
            self.feed.call(lambda camera: camera.faults.discard(fault))

    def measure(self, chart: Chart | None, record: Path | None = None) -> Profile:
        """Accumulate until the frames end, the result is precise enough, or the backlog closes."""
        from noisebench.measure.calibrate import MOST_LIVE_FRAMES
        from noisebench.measure.calibration import Calibration

        with ExitStack() as stack:
            stack.callback(self.backlog.close)
            tap = Tap(self.feed, self.backlog)
            calibration = Calibration.of(tap, chart=chart)
            recorder = stack.enter_context(Recorder(record, tap)) if record else None
            due = time.monotonic() + _SNAPSHOT_PERIOD_S
            for frame in islice(tap, MOST_LIVE_FRAMES if tap.live else None):
                if tap.after_gap:
                    calibration.interrupt()
                if recorder:
                    recorder.add(frame)
                calibration.add(frame)
                if time.monotonic() >= due:
                    snapshot = calibration.snapshot(dropped=tap.dropped)
                    self.snapshots.put(snapshot)
                    if tap.live and snapshot.enough:
                        break
                    due = time.monotonic() + _SNAPSHOT_PERIOD_S
        return calibration.profile(dropped=tap.dropped)
