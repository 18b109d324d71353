"""What cameras and streams share: counting lost frames, and telling mono from color."""

from collections import deque
from collections.abc import Callable

from noisebench.errors import SourceError, SourceLostError
from noisebench.image.arrays import Image
from noisebench.sources.uniform import Uniform, equal_channels, is_mono

_MAX_FRAMES_TO_JUDGE = 8
_CONTRAST = 8  # DN. In the dark, a color camera's chroma rounds to nothing.
_INTERVALS_KEPT = 32


class GapCounter:
    """Counts the frames missing between timestamps. The period is measured: stated rates lie."""

    def __init__(self) -> None:
        self._last: float | None = None
        self._intervals: deque[float] = deque(maxlen=_INTERVALS_KEPT)

    def missed_before(self, timestamp: float) -> int:
        last, self._last = self._last, timestamp
        if last is None or timestamp <= last:
            return 0
        self._intervals.append(timestamp - last)
        period = sorted(self._intervals)[len(self._intervals) // 5]
        return max(0, int((timestamp - last) / period + 0.3) - 1)


class LiveFrames:
    """Frames from `read`, all of one size, and as one channel if the first ones show mono."""

    def __init__(self, read: Callable[[], Image], name: str) -> None:
        self._read, self._name = read, name
        self._waiting = waiting = deque([read()])
        while (
            len(waiting) < _MAX_FRAMES_TO_JUDGE
            and waiting[-1].ndim == 3
            and equal_channels(waiting[-1])
            and not is_mono([waiting[-1]], contrast=_CONTRAST)
        ):
            waiting.append(read())
        self.first = waiting[0]
        self._uniform = Uniform(self.first, "the first", mono=is_mono(waiting, contrast=_CONTRAST))

    def forget_waiting(self) -> None:
        self._waiting.clear()

    def take(self) -> Image:
        image = self._waiting.popleft() if self._waiting else self._read()
        try:
            return self._uniform(image, "this one")
        except SourceError as error:
            raise SourceLostError(
                f"{self._name} changed its frame size, or from mono to color. "
                "Reconnect, and measure again."
            ) from error
