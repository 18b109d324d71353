"""Linux cameras. The kernel lists the modes, limits and automatic gain that OpenCV does not.

Numbers and layouts are those of linux/videodev2.h and linux/v4l2-controls.h.
"""

import os
import struct
from collections.abc import Iterator
from fcntl import ioctl
from itertools import count

import cv2

from noisebench.errors import SourceError
from noisebench.sources.base import Mode
from noisebench.sources.camera.controls import Knob
from noisebench.sources.camera.driver import Driver
from noisebench.sources.camera.pixels import FORMATS, pixel_format
from noisebench.sources.opencv import fourcc_name

# (number, layout) of each request
_ENUM_FMT = (2, "III32sI16x")  # index, buffer type, flags, description, format
_ENUM_FRAMESIZES = (74, "9I8x")  # index, format, kind, then a size or its ranges
_G_CTRL = (27, "Ii")  # id, value
_S_CTRL = (28, "Ii")
_QUERYCTRL = (36, "II32s4iI8x")  # id, type, name, minimum, maximum, step, default, flags

_CAPTURE_BUFFER_TYPES = (1, 9)  # single plane, multi-plane
_DISCRETE = 1
_EXPOSURE_AUTO, _EXPOSURE_ABSOLUTE, _EXPOSURE = 0x9A0901, 0x9A0902, 0x980911
_AUTOGAIN, _GAIN = 0x980912, 0x980913
_AUTO_WHITE_BALANCE, _WHITE_BALANCE_TEMPERATURE = 0x98090C, 0x98091A


class V4l2Driver(Driver):
    """Frames come through OpenCV; questions go to the device by a second handle."""

    knobs = (
        Knob(
            "exposure",
            "ms",
            _EXPOSURE_ABSOLUTE,
            _EXPOSURE_AUTO,
            manual=1,
            automatic=3,
            to_unit=lambda hundred_us: hundred_us / 10,
            from_unit=lambda ms: 10 * ms,
        ),
        Knob("exposure", "", _EXPOSURE, _EXPOSURE_AUTO, manual=1, automatic=0),
        Knob("gain", "", _GAIN, _AUTOGAIN),
        Knob("white_balance", "K", _WHITE_BALANCE_TEMPERATURE, _AUTO_WHITE_BALANCE),
    )

    def __init__(self, device: str) -> None:
        try:
            self._handle = os.open(device, os.O_RDWR | os.O_NONBLOCK)
        except PermissionError as error:
            raise SourceError(
                f"No permission to use the camera {device}. Add yourself to the group `video` "
                "(sudo usermod -aG video $USER), and log in again."
            ) from error
        except OSError as error:
            raise SourceError(
                f"There is no camera at {device}: {error.strerror}. "
                "Plug it in; `noisebench cameras` lists the attached ones."
            ) from error
        super().__init__(cv2.VideoCapture(device, cv2.CAP_V4L2))

    def _ask(self, request: tuple[int, str], *leading: int) -> tuple[int, ...] | None:
        """The driver's answer to a request whose first fields are `leading`; `None` for no."""
        number, layout = request
        data = bytearray(struct.calcsize(layout))
        struct.pack_into(f"{len(leading)}I", data, 0, *(field & 0xFFFFFFFF for field in leading))
        try:
            ioctl(self._handle, 3 << 30 | len(data) << 16 | ord("V") << 8 | number, data)
        except OSError:
            return None
        return struct.unpack(layout, data)

    def _enumerate(self, request: tuple[int, str], key: int) -> Iterator[tuple[int, ...]]:
        indices = count()
        while answer := self._ask(request, next(indices), key):
            yield answer

    def get(self, key: int) -> float | None:
        answer = self._ask(_G_CTRL, key)
        return answer[1] if answer else None

    def set(self, key: int, value: int) -> None:
        self._ask(_S_CTRL, key, value)

    def limits(self, key: int) -> tuple[float, float] | None:
        answer = self._ask(_QUERYCTRL, key)
        return (answer[3], answer[4]) if answer else None

    def modes(self) -> list[Mode]:
        current = self.mode()
        modes = {current}
        for buffers in _CAPTURE_BUFFER_TYPES:
            for *_, code in self._enumerate(_ENUM_FMT, buffers):
                if (name := fourcc_name(code)) in FORMATS:
                    sizes = [
                        answer[3:5]
                        for answer in self._enumerate(_ENUM_FRAMESIZES, code)
                        if answer[2] == _DISCRETE
                    ]
                    # A range of sizes means a scaler, or a capture card that follows its input.
                    for width, height in sizes or [(current.width, current.height)]:
                        modes.add(Mode(width, height, name))
        return list(modes)

    def switch_to(self, mode: Mode) -> Mode:
        # The format first as well, because each format has its own sizes.
        self._reformat(mode)
        return super().switch_to(mode)

    def _converts(self, code: str) -> bool:
        return pixel_format(code).converted

    def timestamp(self) -> float:
        return self.capture.get(cv2.CAP_PROP_POS_MSEC)

    def close(self) -> None:
        super().close()
        os.close(self._handle)
