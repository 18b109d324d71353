"""The frames of one position of the camera, accumulated in constant memory."""

from dataclasses import replace

import numpy as np

from noisebench.chart.layout import Chart
from noisebench.image.arrays import BoolArray, Image
from noisebench.image.encoding import Encoding, infer_step, infer_white
from noisebench.measure.accumulate.block import reduce_block
from noisebench.measure.accumulate.differences import Differences
from noisebench.measure.accumulate.sums import FEW_FRAMES, Range, Sums
from noisebench.measure.accumulate.tiles import Tiles
from noisebench.measure.blas import one_blas_thread
from noisebench.measure.guards.pixels import Pixels, screen
from noisebench.measure.guards.watch import Watch

_VALUES = 96 * 1024  # Per frame. 32 frames of these give a line to about 0.5%.
_WIDE_VALUES = 3 * 2**19  # Per frame, when there are only a few frames.
_BLOCK = 32
_HELD_BACK = 16  # So that the last block is never too short for the guards.
_KEPT_BYTES = 32 * 2**20  # Of whole frames, but at least three of them.


class View:
    """Samples are buffered, and every 32 of them are reduced to sums."""

    def __init__(
        self, frame: Image, encoding: Encoding, chart: Chart | None, *, lossy: bool
    ) -> None:
        self.chart = chart
        self.tiles = Tiles.choose(frame, encoding.bayer, chart, _VALUES)
        sample = self.tiles.sample(frame)
        white = encoding.white_level or infer_white(frame)
        self.range = Range(
            encoding.black_level or 0.0, white, infer_step(frame), bool(encoding.white_level), lossy
        )
        self.whole_frames = [frame.copy()]
        """A few accepted frames: the first ones, and later some from further on."""
        self.watch = Watch(self.whole_frames[0], self.tiles, self.range)
        self.frames = 0
        self._bayer = encoding.bayer
        self._room = int(np.clip(_KEPT_BYTES // frame.nbytes, 3, FEW_FRAMES))
        self._buffer = np.empty((_BLOCK + _HELD_BACK, *sample.shape), sample.dtype)
        self._scratch = np.empty(self._buffer.shape, np.float32)
        self._times: list[int] = []
        self._reduced: tuple[Sums, Differences] | None = None

    def add(self, frame: Image, sample: Image, time: int) -> None:
        self._buffer[len(self._times)] = sample
        self._times.append(time)
        if 0 < self.frames < self._room:
            self.whole_frames.append(frame.copy())
        elif self.frames % 8 == 0 and 0 < self.frames // 8 < self._room:
            self.whole_frames[self.frames // 8][:] = frame
        self.frames += 1
        if not self.range.is_declared and sample.max() > self.range.white:
            self.range = replace(self.range, white=max(infer_white(frame), float(sample.max())))
        if len(self._times) == len(self._buffer):
            self._reduced = self._reduce(self._buffer[:_BLOCK], self.tiles, self.watch.ignored)
            self._buffer[:_HELD_BACK] = self._buffer[_BLOCK:]
            del self._times[:_BLOCK]

    def pixels(self, *, thorough: bool) -> Pixels:
        """What every pixel measured. `thorough` makes up for few frames with more pixels."""
        tiles, stack = self.tiles, self._buffer[: len(self._times)]
        ignored = self.watch.ignored
        if thorough and self.frames == len(self.whole_frames):
            tiles, stack, ignored = self._wide_sample()
        sums, differences = self._reduce(stack, tiles, ignored)
        return screen(sums, differences, tiles, ignored, self.range)

    def _wide_sample(self) -> tuple[Tiles, Image, BoolArray]:
        """Many tiles of the whole frames: their samples, and those in which something moved."""
        first = self.whole_frames[0]
        tiles = Tiles.choose(first, self._bayer, self.chart, _WIDE_VALUES)
        stack = np.array([tiles.sample(frame) for frame in self.whole_frames])
        watch = Watch(first, tiles, self.range)
        for frame, sample in zip(self.whole_frames[1:], stack[1:], strict=True):
            if change := watch.inspect(frame, sample):
                watch.ignore(change.tiles)
        return tiles, stack, watch.ignored

    @one_blas_thread
    def _reduce(self, stack: Image, tiles: Tiles, ignored: BoolArray) -> tuple[Sums, Differences]:
        """The totals so far, with the block in `stack`."""
        times = np.array(self._times[: len(stack)])
        is_wide = tiles is not self.tiles
        room = np.empty(stack.shape, np.float32) if is_wide else self._scratch[: len(stack)]
        sums, noise = reduce_block(stack, times, tiles, self.range, ignored, room)
        if self._reduced is None:
            return sums, Differences.of(noise, sums, tiles.patches, self.range.step)
        earlier, differences = self._reduced
        return earlier + sums, differences.plus(noise, sums, tiles.patches)
