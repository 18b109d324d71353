"""An attached camera as a source of frames."""

import time
import weakref
from collections.abc import Iterator

from noisebench.errors import SourceError, SourceLostError
from noisebench.image.arrays import Image
from noisebench.image.encoding import Encoding
from noisebench.sources.base import Camera, Control, Mode
from noisebench.sources.camera.controls import Controls
from noisebench.sources.camera.driver import Driver
from noisebench.sources.camera.pixels import pixel_format, rank, unpack
from noisebench.sources.formats.stored import declared_white
from noisebench.sources.live import GapCounter, LiveFrames

_STALE_FRAMES = 5  # Four wait in the driver's queue, and one is being exposed.
_IDLE_SECONDS = 0.5
_MAX_BROKEN_FRAMES = 30
_FORMATS_TRIED = 4


class DeviceCamera(Camera):
    """Opens in the best mode that delivers frames."""

    def __init__(self, driver: Driver, name: str) -> None:
        self.name, self._driver = name, driver
        self._controls = Controls(driver)
        # A script that never closes the camera still restores it on exit.
        self._release = weakref.finalize(self, _release, self._controls, driver)
        try:
            if not driver.capture.isOpened():
                raise SourceError(
                    f"Cannot open the camera {name}: another program is using it, access to "
                    "cameras is turned off, or it delivers no video. Close that program or allow "
                    "access; `noisebench cameras` lists the attached ones."
                )
            self._modes = sorted(driver.modes(), key=rank)
            self._enter_best_mode()
        except BaseException:
            self.close()
            raise

    def _enter_best_mode(self) -> None:
        """A camera may list a mode for which its cable or hub is too slow."""
        best_per_format = {mode.format: mode for mode in reversed(self._modes)}
        *better, last = sorted(best_per_format.values(), key=rank)[:_FORMATS_TRIED]
        for mode in better:
            try:
                return self._enter(mode)
            except SourceError:
                continue
        return self._enter(last)

    def modes(self) -> list[Mode]:
        return list(self._modes)

    def set_mode(self, mode: Mode) -> None:
        if mode not in self._modes:
            raise SourceError(f"{self.name} has no mode {mode}. Choose one of its `modes()`.")
        before, encoding = self.mode, self.encoding
        try:
            self._enter(mode)
        except SourceError:
            self._enter(before)
            self.encoding = encoding
            raise
        if mode.format == before.format:  # Keep the pattern and levels that the user gave.
            self.encoding = encoding

    def _enter(self, mode: Mode) -> None:
        self.mode = self._driver.switch_to(mode)
        if self.mode.format != mode.format:
            raise SourceError(f"{self.name} refused the mode {mode}. Choose another.")
        self._stale = _STALE_FRAMES
        self._frames = LiveFrames(self._read, self.name)
        form = pixel_format(mode.format)
        # Some drivers shift their 10 or 12 bits up, against the format's definition.
        white = (
            declared_white(2**form.bits - 1) if self._frames.first.max() < 2**form.bits else None
        )
        self.encoding, self.compression = Encoding(form.bayer, None, white), form.compression

    def controls(self) -> list[Control]:
        return self._controls.read()

    def set_control(self, name: str, value: float) -> Control:
        control = self._controls.set(name, value)
        self._discard_stale()
        return control

    def lock(self) -> None:
        self._controls.lock()
        self._discard_stale()

    def _discard_stale(self) -> None:
        self._stale = _STALE_FRAMES
        self._frames.forget_waiting()

    def __iter__(self) -> Iterator[Image]:
        # The queue filled when reading stopped: before the lens was capped, for one.
        if time.monotonic() - self._read_at > _IDLE_SECONDS:
            self._discard_stale()
        while True:
            yield self._frames.take()

    def _read(self) -> Image:
        capture = self._driver.capture
        if self._stale:
            self._gaps = GapCounter()
        broken = 0
        while broken < _MAX_BROKEN_FRAMES:
            # Only a failing grab shows an unplug: `isOpened` stays true.
            delivered, buffer = capture.retrieve() if capture.grab() else (False, None)
            if not delivered or buffer is None:
                break
            if self._stale:
                self._stale -= 1
                continue
            self._read_at = time.monotonic()
            self.dropped += self._gaps.missed_before(self._driver.timestamp())
            if (image := unpack(buffer, self.mode)) is not None:
                return image
            self.dropped += 1
            broken += 1
        raise SourceLostError(
            f"The camera {self.name} stopped delivering frames: it was unplugged, or has stalled. "
            "Check its cable, then reconnect."
        )

    def close(self) -> None:
        self._release()


def _release(controls: Controls, driver: Driver) -> None:
    try:
        controls.restore()
    finally:
        driver.close()
