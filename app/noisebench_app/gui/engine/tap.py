"""A feed's frames as a `Source`, so that the library can measure what the window shows."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from noisebench.image.arrays import Image
from noisebench.model.capture import Settings
from noisebench.sources.base import Camera, Control, Mode, Source
from noisebench_app.gui.engine.backlog import Backlog
from noisebench_app.gui.engine.feed import Feed
from noisebench_app.gui.engine.state import SourceState

Result = TypeVar("Result")


class Tap(Source):
    """Every frame from now on. Its methods wait for the feed, so it belongs on a job's thread."""

    def __init__(self, feed: Feed, backlog: Backlog) -> None:
        self._feed, self._backlog = feed, backlog
        self._adopt(feed.attach(backlog).result())
        self._catch_up()

    def __iter__(self) -> Iterator[Image]:
        with self._backlog.listening():
            while item := self._backlog.get():
                frame, self.after_gap = item
                self._catch_up()
                yield frame
        self._catch_up()

    def settings(self) -> Settings:
        return self._state.settings

    def units(self) -> dict[str, str]:
        return self._state.units

    def _catch_up(self) -> None:
        self.dropped = self._feed.dropped + self._backlog.dropped
        self.compression = (self._feed.state or self._state).compression

    def _adopt(self, state: SourceState) -> None:
        self._state = state
        self.name, self.live, self.length = state.name, state.live, state.length
        self.encoding, self.compression = state.encoding, state.compression


class CameraTap(Tap, Camera):
    """A tap through which a series can also step the camera's controls."""

    def modes(self) -> list[Mode]:
        return list(self._state.modes)

    def set_mode(self, mode: Mode) -> None:
        self._change(lambda camera: camera.set_mode(mode))

    def controls(self) -> list[Control]:
        return list(self._state.controls)

    def set_control(self, name: str, value: float) -> Control:
        return self._change(lambda camera: camera.set_control(name, value))

    def lock(self) -> None:
        self._change(lambda camera: camera.lock())

    def _change(self, command: Callable[[Camera], Result]) -> Result:
        def change(camera: Camera) -> Result:
            self._backlog.clear()  # These frames have the old setting.
            return command(camera)

        result = self._feed.call(change).result()
        self._adopt(self._feed.state or self._state)
        return result

    def _adopt(self, state: SourceState) -> None:
        super()._adopt(state)
        assert state.mode
        self.mode = state.mode
