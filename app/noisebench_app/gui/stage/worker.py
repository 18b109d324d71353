"""A thread that does only the latest job, so that a preview never falls behind."""

from collections.abc import Callable
from threading import Condition, Thread

from PySide6.QtCore import QObject, Qt, Signal

from noisebench.errors import NoisebenchError


class LatestWorker(QObject):
    """One slot for the next job and one for the last outcome; each newer item replaces the older.

    `done` and `raised` are emitted on the GUI thread.
    """

    done = Signal(object)
    raised = Signal(object)
    _filled = Signal()

    def __init__(self, name: str, parent: QObject) -> None:
        super().__init__(parent)
        self._changed = Condition()
        self._job: Callable[[], object] | None = None
        self._outcomes: list[object] = []
        self._generation = 0
        self._last_fault = ""
        self._running = False
        self._stopped = False
        self._thread = Thread(target=self._work, name=name, daemon=True)
        self._filled.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        """Whether everything that was submitted has been delivered or dropped."""
        with self._changed:
            return not (self._job or self._running or self._outcomes)

    def submit(self, job: Callable[[], object]) -> None:
        with self._changed:
            if self._stopped:
                return
            self._job = job
            self._changed.notify()
        if self._thread.ident is None:
            self._thread.start()

    def cancel(self) -> None:
        """Deliver nothing of what was submitted so far."""
        with self._changed:
            self._generation += 1
            self._job, self._outcomes = None, []

    def stop(self) -> None:
        """Wait for the running job, and take no more."""
        self.cancel()
        with self._changed:
            self._stopped = True
            self._changed.notify()
        if self._thread.is_alive():
            self._thread.join()

    def _work(self) -> None:
        while self._work_once():
            pass

    def _work_once(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._job or self._stopped)
            job, self._job, generation = self._job, None, self._generation
            if job is None:
                return False
            self._running = True
        try:
            outcome = job()
        except Exception as error:
            outcome = error
        with self._changed:
            self._running = False
            if generation == self._generation:
                if not self._outcomes:
                    self._filled.emit()
                self._outcomes = [outcome]
        return True

    def _deliver(self) -> None:
        with self._changed:
            outcomes, self._outcomes = self._outcomes, []
        for outcome in outcomes:
            if not isinstance(outcome, Exception):
                self.done.emit(outcome)
                continue
            self.raised.emit(outcome)
            if not isinstance(outcome, NoisebenchError) and repr(outcome) != self._last_fault:
                self._last_fault = repr(outcome)
                raise outcome  # For the application's log: once, not at every frame.
