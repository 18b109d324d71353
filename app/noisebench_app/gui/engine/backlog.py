"""The frames that wait between the capture thread and a job."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition

from noisebench.image.arrays import Image

MAX_BYTES = 256 * 2**20
MAX_FRAMES = 120
READ_AHEAD = 2


class Backlog:
    """A bounded queue of frames that can be paused, and ended by either side."""

    def __init__(self) -> None:
        self.paused = False
        self.closed = False
        self.dropped = 0
        """Frames that found the queue full."""
        self._frames: deque[tuple[Image, bool]] = deque()
        self._after_gap = self._listening = False
        self._errors: list[Exception] = []
        self._changed = Condition()

    @property
    def wants_more(self) -> bool:
        """Whether a source that can wait should read on."""
        return not self.paused and len(self._frames) < READ_AHEAD

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Live frames queue only within this, and not while the job works out its result."""
        self._listening = True
        try:
            yield
        finally:
            self._listening = False
            self.clear()

    def offer(self, frame: Image) -> None:
        """Take a live frame, unless no one listens, or the queue is paused or full."""
        if not self._listening:
            return
        waiting = len(self._frames)
        if self.paused:
            self.mark_gap()
        elif waiting >= min(MAX_FRAMES, max(READ_AHEAD, MAX_BYTES // frame.nbytes)):
            self.dropped += 1
        else:
            self.put(frame)

    def put(self, frame: Image) -> None:
        with self._changed:
            if not self.closed:
                self._frames.append((frame, self._after_gap))
                self._after_gap = False
                self._changed.notify()

    def mark_gap(self) -> None:
        """The next frame does not follow the last one."""
        self._after_gap = True

    def get(self) -> tuple[Image, bool] | None:
        """Wait for the next frame and whether a gap precedes it. `None` is the end."""
        with self._changed:
            self._changed.wait_for(lambda: self._frames or self.closed)
            if self._errors:
                # Kept here, its traceback would tie the job's frames into a cycle.
                raise self._errors.pop()
            return self._frames.popleft() if self._frames else None

    def clear(self) -> None:
        with self._changed:
            self._frames.clear()

    def close(self, error: Exception | None = None) -> None:
        """End after the frames that are waiting, or at once with `error`."""
        with self._changed:
            self.closed = True
            if error:
                self._errors = [error]
                self._frames.clear()
            self._changed.notify_all()
