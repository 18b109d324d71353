"""Work that takes every frame of a feed: a measurement, a dark or flat step, a series."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from noisebench.chart.layout import Chart
from noisebench.model.profile import Profile
from noisebench_app.gui.engine.backlog import Backlog
from noisebench_app.gui.engine.feed import Feed
from noisebench_app.gui.engine.slot import Slot
from noisebench_app.gui.engine.tap import CameraTap, Tap

if TYPE_CHECKING:
    from noisebench.measure.calibration import Snapshot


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

    @contextmanager
    def tap(self) -> Iterator[Tap]:
        """The feed's frames, until the job is done with them."""
        is_camera = self.feed.state and self.feed.state.mode
        with closing(self.backlog):
            yield (CameraTap if is_camera else Tap)(self.feed, self.backlog)

    def measure(self, chart: Chart | None, record: Path | None) -> Profile:
        """Accumulate until the frames end, the result is precise enough, or the backlog closes."""
        from noisebench.measure.calibrate import calibrate

        with self.tap() as tap:
            return calibrate(tap, chart=chart, record=record, progress=self.snapshots.put)
