"""Which source is open, and what is asked of it."""

import math
import re
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QSettings, Signal

from noisebench.errors import NoisebenchError
from noisebench.image.encoding import Picture
from noisebench.sources import CameraInfo, list_cameras, redact
from noisebench.sources.demo import DemoCamera
from noisebench_app import dialogs
from noisebench_app.gui.control.background import Background
from noisebench_app.gui.engine.feed import Feed
from noisebench_app.gui.engine.state import Request, SourceState
from noisebench_app.gui.views.window import Window

_RECENT_LIMIT = 8
_LISTING_PERIOD_S = 3.0
_OPTION = re.compile(r"`(bayer|raw|black_level|white_level)`")
_COMMAND_LINE = re.compile(r"`| \(--[^)]*\)")


class Sources(QObject):
    """A new source replaces the open one only once it has delivered a frame."""

    leaving = Signal()
    """The open source is about to be closed."""
    opened = Signal()
    delivered = Signal(object)
    """With the latest frame."""
    changed = Signal()
    """Another source is open, or the source reports something else."""
    adjusting = Signal()
    """The camera's mode or one of its controls is about to change."""
    adjusted = Signal()
    """Whatever is asked of the feed from now on comes after that change."""

    def __init__(self, window: Window, background: Background, settings: QSettings) -> None:
        super().__init__()
        self._window, self._background, self._settings = window, background, settings
        self._page = page = window.camera_page
        self.feed: Feed | None = None
        self.state: SourceState | None = None
        self.picture: Picture | None = None
        self._opening: Feed | None = None
        self._closing: list[Feed] = []
        self._options_apply_to: Request | None = None
        self._shown_error: Exception | None = None
        self._next_listing = 0.0
        self._recent: list[str] = list(settings.value("recent", [], list))  # type: ignore[call-overload]

        actions = window.commands
        actions.open_file.triggered.connect(lambda: dialogs.open_frames(window, window.opened.emit))
        actions.open_folder.triggered.connect(
            lambda: dialogs.open_folder(window, "Open a folder of frames", window.opened.emit)
        )
        actions.open_stream.triggered.connect(self._ask_for_stream)
        actions.find_cameras.triggered.connect(self._find_cameras)
        actions.reconnect.triggered.connect(self._reconnect)
        actions.play.triggered.connect(lambda playing: self.feed and self.feed.play(playing))
        actions.lock.triggered.connect(lambda: self._adjust(lambda camera: camera.lock()))
        actions.fault_switched.connect(self.switch_fault)
        page.chosen.connect(lambda address: self.open(Request(address)))
        page.options.applied.connect(self._apply_options)
        page.controls.mode_chosen.connect(
            lambda mode: self._adjust(lambda camera: camera.set_mode(mode))
        )
        page.controls.value_asked.connect(
            lambda name, value: self._adjust(lambda camera: camera.set_control(name, value))
        )
        self.delivered.connect(window.stage.show_frame)
        window.show_recent(self._recent)

    @property
    def delivering(self) -> bool:
        return bool(self.feed and not (self.feed.error and self.state and self.state.live))

    @property
    def restoring(self) -> bool:
        """Whether a camera that was closed is yet to get its own settings back."""
        return any(feed.request.is_device and not feed.released for feed in self._closing)

    def open(self, request: Request) -> None:
        if self._opening:
            self._retire(self._opening)
        if self.feed and request.competes_with(self.feed.request):
            self._switch_to(None)
        rivals = [feed for feed in self._closing if request.competes_with(feed.request)]
        self._opening = Feed(request, after=rivals)
        self._window.notices.dismiss("source")
        self._page.show_opening(request.label)
        if not self.feed:
            self._window.stage.clear(f"Opening {request.label}…")

    def _find_cameras(self) -> None:
        def found(cameras: list[CameraInfo]) -> None:
            self._page.show_cameras(cameras)
            self._next_listing = time.monotonic() + _LISTING_PERIOD_S

        self._next_listing = math.inf
        self._background.run(list_cameras, found)

    def switch_fault(self, name: str, on: bool) -> None:
        def switch(camera: DemoCamera) -> None:
            (camera.faults.add if on else camera.faults.discard)(name)

        if self.feed and self.state and self.state.faults is not None:
            self._background.watch(self.feed.call(switch))

    def remember(self, address: str) -> None:
        """Put a file or stream on the recent list, unless its address may hold a password."""
        if redact(address) == address:
            others = [known for known in self._recent if known != address]
            self._recent = [address, *others][:_RECENT_LIMIT]
            self._settings.setValue("recent", self._recent)
            self._window.show_recent(self._recent)

    def refuse(self, error: BaseException, key: str, request: Request | None = None) -> None:
        """Report `error`; if it asks for options of the source, unfold them."""
        request = request or (self.feed.request if self.feed else None)
        named = _OPTION.findall(str(error)) if isinstance(error, NoisebenchError) else []
        if not (request and named):
            self._background.report(error, key)
            return
        message = _COMMAND_LINE.sub("", str(error))
        self._window.notices.post(key, f"{message} See “Pattern and levels”.", "error")
        self._offer_options(request)
        self._window.steps.select("Camera")
        self._page.options.unfold(raw="raw" in named)

    def tick(self) -> None:
        """Take what the capture threads have to show."""
        self._closing = [feed for feed in self._closing if not feed.released]
        if self._page.isVisible() and time.monotonic() >= self._next_listing:
            self._find_cameras()  # One that is plugged in shows up by itself.
        if opening := self._opening:
            if opening.state:
                self._opening = None
                self._switch_to(opening)
            elif opening.error:
                self._opening = None
                self._fail_to_open(opening.request, opening.error)
        if not (feed := self.feed):
            return
        if picture := feed.latest.take():
            self.picture = picture
            self.delivered.emit(picture)
        self._window.commands.play.setChecked(feed.playing)
        if feed.state != self.state or feed.error is not self._shown_error:
            self._show_state()
            self._show_error(feed.error)
            self.changed.emit()

    def close(self) -> None:
        for feed in (self._opening, self.feed):
            if feed:
                self._retire(feed)

    def _switch_to(self, feed: Feed | None) -> None:
        if self.feed:
            self.leaving.emit()
            self._retire(self.feed)
        self.feed, self.picture = feed, feed.latest.take() if feed else None
        self._show_error(None)
        self._window.stage.clear("")
        self._show_state()
        if feed and self.picture:
            self.delivered.emit(self.picture)
            self._offer_options(feed.request)
            if feed.request.path or "://" in feed.request.address:
                self.remember(str(feed.request.path or feed.request.address))
            self.opened.emit()
        self.changed.emit()

    def _fail_to_open(self, request: Request, error: Exception) -> None:
        self._page.show_opening(None)
        self._show_state()
        if not self.feed:
            self._window.stage.clear("No source is open. Choose a camera, or drop a file here.")
        self.refuse(error, "source", request)

    def _retire(self, feed: Feed) -> None:
        feed.close()
        self._closing.append(feed)

    def _show_state(self) -> None:
        self.state = state = self.feed.state if self.feed else None
        if not self._opening:
            self._page.show_opening(None)
        self._page.show_source(self.feed.request if self.feed else None, state)
        self._window.commands.show_faults(state.faults if state else None)
        self._window.setWindowTitle(f"{state.name} – Noisebench" if state else "Noisebench")

    def _show_error(self, error: Exception | None) -> None:
        if error is self._shown_error:
            return
        self._shown_error = error
        self._window.notices.dismiss("lost")
        if isinstance(error, NoisebenchError) and self.state and self.state.live:
            self._offer_reconnection(error)
        elif error:
            self.refuse(error, "lost")

    def _offer_reconnection(self, error: BaseException) -> None:
        self._window.notices.post(
            "lost",
            f"{error} What was measured so far is kept.",
            "error",
            {"Reconnect": self._reconnect},
        )

    def _reconnect(self) -> None:
        def failed(feed: Feed, error: BaseException) -> None:
            if feed is self.feed:
                self._offer_reconnection(error)

        if self.feed:
            self._window.notices.post("lost", f"Reconnecting to {self.feed.request.label}…")
            self._background.watch(self.feed.reconnect(), failed=partial(failed, self.feed))

    def _adjust(self, command: Callable[[Any], object]) -> None:
        def failed(error: BaseException) -> None:
            self._show_state()
            self._background.report(error)

        if self.feed:
            self.adjusting.emit()
            self._background.watch(self.feed.call(command), failed=failed)
            self.adjusted.emit()

    def _offer_options(self, request: Request) -> None:
        self._options_apply_to = request
        self._page.options.show_request(request)

    def _apply_options(self) -> None:
        if not self._options_apply_to:
            return
        try:
            self.open(replace(self._options_apply_to, **self._page.options.values()))
        except NoisebenchError as error:
            self._background.report(error, "source")

    def _ask_for_stream(self) -> None:
        dialogs.ask_text(
            self._window,
            "Open a stream",
            "The stream's address, such as rtsp://user:password@camera.local/stream.\n"
            "A password is used to connect, and is never stored.",
            lambda address: self.open(Request(address.strip())),
        )
