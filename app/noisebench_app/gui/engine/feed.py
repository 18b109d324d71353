"""The capture thread: the only one that touches its source."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import Any, TypeVar

from noisebench.errors import SourceError
from noisebench.image.arrays import Image
from noisebench.image.encoding import Picture
from noisebench.model.capture import differences
from noisebench.sources.base import Camera, Mode, Source
from noisebench_app.gui.engine.backlog import Backlog
from noisebench_app.gui.engine.slot import Slot
from noisebench_app.gui.engine.state import Request, SourceState

Result = TypeVar("Result")

_PLAYBACK_PERIOD_S = 1 / 25
_REFRESH_PERIOD_S = 1.0
_RELEASE_TIMEOUT_S = 5.0
_BACKLOG_POLL_S = 0.002


class Feed:
    """Opens a source and reads it. No method waits for the source.

    A live source is read all the time. A finite one shows its first frame, and is read on only
    while it is played or measured.
    """

    def __init__(self, request: Request, *, after: Sequence["Feed"] = ()) -> None:
        """Open `request` once the feeds in `after` have let go of their sources."""
        self.request = request
        self.latest: Slot[Picture] = Slot()
        self.state: SourceState | None = None
        """`None` until the first frame is in."""
        self.error: Exception | None = None
        """Why the frames stopped."""
        self.frames = 0
        self.playing = False
        self._source: Source | None = None
        self._iterator: Iterator[Image] = iter(())
        self._modes: tuple[Mode, ...] = ()
        self._backlog: Backlog | None = None
        self._dropped_before = 0
        self._refreshed = self._last_read = 0.0
        self._commands: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self._closing = False
        self._posting = Lock()
        self._thread = Thread(
            target=self._run, args=[list(after)], name="window capture", daemon=True
        )
        self._thread.start()

    @property
    def dropped(self) -> int:
        """Frames that the source lost, across reconnections."""
        source = self._source
        return self._dropped_before + (source.dropped if source else 0)

    @property
    def released(self) -> bool:
        return not self._thread.is_alive()

    def call(self, command: Callable[[Any], Result]) -> Future[Result]:
        """Run `command(source)` between two frames."""

        def run() -> Result:
            source = self._connected()
            try:
                return command(source)
            finally:
                self._refresh(source)

        return self._post(run)

    def attach(self, backlog: Backlog) -> Future[SourceState]:
        """Send every frame to `backlog` from now on; a finite source starts over."""

        def run() -> SourceState:
            source = self._connected()
            if backlog.closed:  # Its job was cancelled, and the next may already be attached.
                raise CancelledError
            if not source.live:
                self._iterator, self.playing, self.error = iter(source), False, None
            self._backlog = backlog
            return self._refresh(source)

        return self._post(run)

    def play(self, playing: bool) -> None:
        """Loop through a finite source, or stop at the present frame."""
        self.playing = playing
        self._post(lambda: None)

    def reconnect(self) -> Future[None]:
        """Open a lost source again, with the mode and the controls that were asked of it."""
        return self._post(self._reconnect)

    def close(self) -> None:
        with self._posting:
            self._closing = True
            self._commands.put((lambda: None, Future()))

    def _post(self, command: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()
        with self._posting:
            if self._closing:
                future.cancel()
            else:
                self._commands.put((command, future))
        return future

    def _run(self, predecessors: list["Feed"]) -> None:
        try:
            while predecessors:
                predecessors.pop()._thread.join(_RELEASE_TIMEOUT_S)
            if not self._closing:
                self._refresh(self._open())
            while not self._closing:
                self._step()
        except Exception as error:
            self.error = error
        finally:
            self.close()
            while not self._commands.empty():
                self._commands.get()[1].cancel()
            if self._backlog:
                self._backlog.close(CancelledError())
            self._release()

    def _step(self) -> None:
        """Obey one command if there is one, else read a frame if one is due."""
        if self._backlog and self._backlog.closed:
            self._backlog = None
        wait = self._time_to_next_frame()
        try:
            command, future = self._commands.get(timeout=wait)
        except Empty:
            if wait == 0:
                self._read()
            return
        try:
            future.set_result(command())
        except Exception as error:
            future.set_exception(error)

    def _time_to_next_frame(self) -> float | None:
        if self.error or not self._source:
            return None
        if self._source.live:
            return 0
        if self._backlog:
            return 0 if self._backlog.wants_more else _BACKLOG_POLL_S
        if self.playing:
            return max(0, self._last_read + _PLAYBACK_PERIOD_S - time.monotonic())
        return None

    def _read(self) -> None:
        source, backlog = self._connected(), self._backlog
        self._last_read = time.monotonic()
        try:
            frame = next(self._iterator, None)
            if frame is None or self._last_read > self._refreshed + _REFRESH_PERIOD_S:
                self._refresh(source)
        except Exception as error:
            self.playing = False
            if backlog and not source.live:
                backlog.close(error)
            else:
                self.error = error
            return
        if frame is None:
            self._iterator = iter(source)
            if backlog:
                backlog.close()
            return
        self._show(frame, source)
        if backlog:
            (backlog.offer if source.live else backlog.put)(frame)

    def _show(self, frame: Image, source: Source) -> None:
        self.frames += 1
        self.latest.put(Picture(frame, source.encoding))

    def _open(self, like: SourceState | None = None) -> Source:
        self._source = source = self.request.open()
        if isinstance(source, Camera):
            self._modes = tuple(source.modes())
            if like and like.mode and like.mode != source.mode:
                source.set_mode(like.mode)
            for control in like.controls if like else ():
                if control.asked is not None:
                    source.set_control(control.name, control.asked)
        self._iterator = iter(source)
        if (first := next(self._iterator, None)) is None:
            raise SourceError(f"{source.name} holds no frames. Choose another source.")
        self._show(first, source)
        return source

    def _reconnect(self) -> None:
        before = self.state
        self._release()
        try:
            source = self._open(like=before)
            if self._backlog and isinstance(source, Camera):
                source.lock()  # Without power it fell back to automatic.
            after = self._refresh(source)
        except Exception:
            self._release()
            raise
        self.error = None
        if self._backlog and before:
            self._backlog.mark_gap()
            if changes := differences(before.settings, after.settings):
                self._backlog.close(
                    SourceError(
                        f"The camera came back with other settings ({'; '.join(changes)}), so the "
                        "measurement cannot go on. Set them as before, and measure again."
                    )
                )

    def _release(self) -> None:
        source, self._source, self._iterator = self._source, None, iter(())
        if source:
            self._dropped_before += source.dropped
            with suppress(SourceError):  # An unplugged camera cannot have its settings restored.
                source.close()

    def _connected(self) -> Source:
        if not self._source:
            raise SourceError(f"{self.request.label} is not connected. Reconnect it first.")
        return self._source

    def _refresh(self, source: Source) -> SourceState:
        self._refreshed = time.monotonic()
        self.state = SourceState.of(source, self._modes)
        return self.state
