"""A camera as OpenCV alone can drive it: DirectShow on Windows, AVFoundation on macOS."""

import math
import time

import cv2

from noisebench.sources.base import Mode
from noisebench.sources.camera.controls import Knob
from noisebench.sources.camera.pixels import UNNAMED, pixel_format
from noisebench.sources.opencv import fourcc_code, fourcc_name

_PROBED_FORMATS = ("Y16", "Y800", "YUY2", "MJPG")
_PROBED_SIZES = ((640, 480), (1280, 720), (1920, 1080), (8192, 8192))


class Driver:
    """OpenCV cannot list a camera's modes, so they are found by asking and reading back."""

    knobs: tuple[Knob, ...] = (
        Knob(
            "exposure",
            "ms",
            cv2.CAP_PROP_EXPOSURE,
            cv2.CAP_PROP_AUTO_EXPOSURE,
            to_unit=lambda log2_seconds: 1000 * 2.0**log2_seconds,
            from_unit=lambda ms: math.log2(max(ms, 1e-6) / 1000),
        ),
        Knob("gain", "", cv2.CAP_PROP_GAIN),
        # DirectShow keeps the color temperature under this name.
        Knob("white_balance", "K", cv2.CAP_PROP_WHITE_BALANCE_BLUE_U, cv2.CAP_PROP_AUTO_WB),
    )

    def __init__(self, capture: cv2.VideoCapture) -> None:
        self.capture = capture
        # AVFoundation has no controls, and answers 0 for each.
        if capture.get(cv2.CAP_PROP_BACKEND) == cv2.CAP_AVFOUNDATION:
            self.knobs = ()

    def get(self, key: int) -> float | None:
        value = self.capture.get(key)
        return None if value == cv2.CAP_PROP_UNKNOWN else value

    def set(self, key: int, value: int) -> None:
        self.capture.set(key, value)

    def limits(self, key: int) -> tuple[float, float] | None:
        return None

    def modes(self) -> list[Mode]:
        """Leaves the camera in any of them."""
        modes = {self.mode()}
        for code in _PROBED_FORMATS:
            for width, height in _PROBED_SIZES:
                modes.add(mode := self.switch_to(Mode(width, height, code)))
                if mode.format not in (code, UNNAMED):
                    break
        return list(modes)

    def mode(self) -> Mode:
        return Mode(
            int(self.capture.get(cv2.CAP_PROP_FRAME_WIDTH)),
            int(self.capture.get(cv2.CAP_PROP_FRAME_HEIGHT)),
            fourcc_name(self.capture.get(cv2.CAP_PROP_FOURCC)) or UNNAMED,
        )

    def switch_to(self, mode: Mode) -> Mode:
        """Ask for `mode`, and return the one that the camera took."""
        self._resize(mode)
        # Last, because DirectShow chooses a format anew with each size.
        self._reformat(mode)
        actual = self.mode()
        self.capture.set(cv2.CAP_PROP_CONVERT_RGB, int(self._converts(actual.format)))
        return actual

    def _resize(self, mode: Mode) -> None:
        self.capture.set(cv2.CAP_PROP_FRAME_WIDTH, mode.width)
        self.capture.set(cv2.CAP_PROP_FRAME_HEIGHT, mode.height)

    def _reformat(self, mode: Mode) -> None:
        if mode.format != UNNAMED:
            self.capture.set(cv2.CAP_PROP_FOURCC, fourcc_code(mode.format))

    def _converts(self, code: str) -> bool:
        return pixel_format(code).bits == 8

    def timestamp(self) -> float:
        """Of the frame last grabbed, in ms."""
        return 1000 * time.perf_counter()

    def close(self) -> None:
        self.capture.release()
