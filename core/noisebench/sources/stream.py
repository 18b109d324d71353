"""Network streams, through OpenCV's FFmpeg back end."""

import time
from collections.abc import Iterator

import cv2

from noisebench.errors import SourceError, SourceLostError
from noisebench.image.arrays import Image, check_size
from noisebench.sources.base import Source
from noisebench.sources.live import GapCounter, LiveFrames
from noisebench.sources.opencv import fourcc_name, silence_opencv
from noisebench.sources.redaction import redact

OPEN_TIMEOUT = 8.0  # seconds
READ_TIMEOUT = 5.0

_SCHEMES = ("http", "https", "rtsp", "rtsps", "rtmp", "rtmps", "rtp", "srt", "tcp", "udp")
_LOSSLESS = {"FFV1", "FFVH", "HFYU", "MPNG", "PNG"}
_CODEC_NAMES = {"MJPG": "MJPEG", "H264": "H.264", "HEVC": "H.265", "FMP4": "MPEG-4"}


class StreamSource(Source):
    """A live stream. Its address is used once, to connect, and never kept."""

    live = True

    def __init__(self, url: str) -> None:
        self.name = redact(url)
        scheme, _, rest = url.partition("://")
        if scheme.lower() not in _SCHEMES:
            raise SourceError(
                f"{self.name} is not a supported stream. "
                f"Its address must start with one of {'://, '.join(_SCHEMES)}://."
            )
        self._capture = self._connect(f"{scheme.lower()}://{rest}")
        self._gaps = GapCounter()
        codec = fourcc_name(self._capture.get(cv2.CAP_PROP_FOURCC)).upper()
        if codec not in _LOSSLESS:
            self.compression = _CODEC_NAMES.get(codec, codec or "an unknown codec")
        try:
            width = self._capture.get(cv2.CAP_PROP_FRAME_WIDTH)
            check_size(int(width), int(self._capture.get(cv2.CAP_PROP_FRAME_HEIGHT)), self.name)
            self._frames = LiveFrames(self._read, self.name)
        except BaseException:
            self.close()
            raise

    def _connect(self, url: str) -> cv2.VideoCapture:
        silence_opencv()
        options = {
            cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: round(1000 * OPEN_TIMEOUT),
            cv2.CAP_PROP_READ_TIMEOUT_MSEC: round(1000 * READ_TIMEOUT),
        }
        started = time.monotonic()
        capture = cv2.VideoCapture(
            url, cv2.CAP_FFMPEG, [n for pair in options.items() for n in pair]
        )
        if capture.isOpened():
            return capture
        timed_out = time.monotonic() - started > 0.9 * OPEN_TIMEOUT
        cause = _silence() if timed_out else _why_refused(url)
        raise SourceError(f"Cannot open the stream {self.name}: {cause}")

    def _read(self) -> Image:
        started = time.monotonic()
        delivered, image = self._capture.read()
        # After a stall, FFmpeg hands over the part of a frame that it has.
        if time.monotonic() - started > READ_TIMEOUT:
            raise SourceLostError(
                f"The stream {self.name} stalled: no frame for {READ_TIMEOUT:g} s. "
                "Check the camera and the network, then reconnect."
            )
        if not delivered:
            raise SourceLostError(
                f"The stream {self.name} ended. Check the camera and the network, then reconnect."
            )
        self.dropped += self._gaps.missed_before(self._capture.get(cv2.CAP_PROP_POS_MSEC))
        return cv2.cvtColor(image, cv2.COLOR_BGR2RGB) if image.ndim == 3 else image

    def __iter__(self) -> Iterator[Image]:
        while True:
            yield self._frames.take()

    def close(self) -> None:
        self._capture.release()


def _silence() -> str:
    return f"no video came within {OPEN_TIMEOUT:g} s. Check the address, and that the camera is on."


def _why_refused(url: str) -> str:
    """OpenCV only says no, so ask PyAV. Its exception holds the password, and must end here."""
    import av

    try:
        av.open(url, timeout=OPEN_TIMEOUT).close()
    except (av.error.HTTPUnauthorizedError, av.error.HTTPForbiddenError):
        return (
            "the login was refused. Check the user name and password, "
            "and write @ / ? # in them as %40 %2F %3F %23."
        )
    except av.error.HTTPNotFoundError:
        return "the camera has no such path (404 Not Found). Look up its stream's address."
    except av.error.ExitError:
        return _silence()
    except av.error.InvalidDataError:
        pass
    except av.error.FFmpegError as error:
        return f"{error.strerror}. Check the address and port, and that the camera is on."
    return "what it sends is not video. Give the address of the stream, not of a web page."
