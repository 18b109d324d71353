"""Slow work on other threads, with its outcome delivered on the GUI thread."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from noisebench.errors import NoisebenchError
from noisebench_app.gui.log import log_unexpected
from noisebench_app.gui.views.notices import Notices

Result = TypeVar("Result")
Then = Callable[[Result], object] | None
Failed = Callable[[BaseException], object] | None


class Background(QObject):
    """Calls `then` with a result, or `failed` (by default `report`) with an error."""

    _posted = Signal(object)

    def __init__(self, notices: Notices) -> None:
        super().__init__()
        self._notices = notices
        self._workers = ThreadPoolExecutor(4, "window work")
        self._jobs = ThreadPoolExecutor(1, "window job")
        self._writer = ThreadPoolExecutor(1, "window files")
        self._closed = False
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def run(
        self, work: Callable[[], Result], then: Then[Result] = None, failed: Failed = None
    ) -> None:
        self.watch(self._workers.submit(work), then, failed)

    def run_job(
        self, work: Callable[[], Result], then: Then[Result], failed: Failed = None
    ) -> None:
        """Like `run`, but only after the job before has put the camera's settings back."""
        self.watch(self._jobs.submit(work), then, failed)

    def write(
        self, work: Callable[[], Result], then: Then[Result] = None, failed: Failed = None
    ) -> None:
        """Like `run`, but in order, and finished before the window closes."""
        self.watch(self._writer.submit(work), then, failed)

    def watch(
        self, future: Future[Result], then: Then[Result] = None, failed: Failed = None
    ) -> None:
        future.add_done_callback(lambda done: self.post(partial(self._deliver, done, then, failed)))

    def post(self, call: Callable[[], object]) -> None:
        """From any thread: make `call` on the GUI thread."""
        if not self._closed:
            self._posted.emit(call)

    def report(self, error: BaseException, key: str = "error") -> None:
        """Show a failure that the user can mend, and log any other."""
        if isinstance(error, NoisebenchError):
            self._notices.post(key, str(error), "error")
        elif not isinstance(error, CancelledError):
            log_unexpected(error)

    def close(self) -> None:
        self._closed = True
        for pool in (self._workers, self._jobs):
            pool.shutdown(wait=False, cancel_futures=True)
        self._writer.shutdown()

    def _call(self, call: Callable[[], object]) -> None:
        if not self._closed:
            call()

    def _deliver(self, future: Future[Any], then: Then[Any], failed: Failed) -> None:
        error = CancelledError() if future.cancelled() else future.exception()
        if error:
            (failed or self.report)(error)
        elif then:
            then(future.result())
