"""The average of a still scene's recent frames: a clean reference, made at the bench."""

import zlib
from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from noisebench.image.arrays import FloatArray, Image
from noisebench.image.channels import Bayer, planes

WINDOW = 32
"""Frames in the average. Their own noise then costs a PSNR 0.14 dB."""
MIN_OTHERS = 4
"""Frames below which an average is too noisy to be a reference."""

_BLOCK = 4
_BLOCKS = 6000
_TESTED_ROWS = 1500
_MAX_EXCESS = 1.5


def sample(image: Image) -> Image:
    """A small image: blocks from all over `image`, one below the other. A mosaic stays one."""
    height, width = image.shape[:2]
    if min(height, width) < _BLOCK:
        return image
    pitch = max(_BLOCK, 2 * round(np.sqrt(height * width / _BLOCKS) / 2))
    blocks = sliding_window_view(image, (_BLOCK, _BLOCK), axis=(0, 1))[::pitch, ::pitch]
    return np.moveaxis(blocks, (-2, -1), (2, 3)).copy().reshape(-1, _BLOCK, *image.shape[2:])


def interior(blocks: Image) -> Image:
    """A `sample` without its blocks' borders, where demosaicing mixes one block with the next."""
    if min(blocks.shape[:2]) < _BLOCK:
        return blocks
    return blocks.reshape(-1, _BLOCK, *blocks.shape[1:])[:, 1:-1, 1:-1].reshape(
        len(blocks) // _BLOCK, -1
    )


class StillAverage:
    """Averages frames of one size, and starts over when one differs by more than noise."""

    def __init__(self) -> None:
        self.disturbed = False
        """The average has had to start over, because the scene or its light changed."""
        self._frames: dict[int, Image] = {}
        self._sum: FloatArray = np.empty(0)

    def __len__(self) -> int:
        return len(self._frames)

    def add(
        self, frame: Image, variance: Callable[[FloatArray], FloatArray], bayer: Bayer | None = None
    ) -> None:
        """`variance` is the camera's, as `Profile.variance`. A repeated frame counts once."""
        key = _fingerprint(frame)
        if key in self._frames:
            return
        if frame.dtype.kind == "f":
            frame = np.nan_to_num(frame, posinf=0, neginf=0)
        if self._frames and self._excess(frame, variance, bayer) > _MAX_EXCESS:
            self._frames, self.disturbed = {}, True
        if not self._frames:
            self._sum = np.zeros(frame.shape)
        elif len(self) > WINDOW:
            self._sum -= self._frames.pop(next(iter(self._frames)))
        self._frames[key] = frame
        self._sum += frame

    def without(self, frame: Image) -> FloatArray | None:
        """The average of the frames other than `frame`, whose noise is thus independent of it.

        `None` if they are too few, or if `frame` is not among those that were found still.
        """
        own = self._frames.get(_fingerprint(frame))
        if own is None or len(self) <= MIN_OTHERS:
            return None
        return ((self._sum - own) / (len(self) - 1)).astype(np.float32)

    def _excess(
        self, frame: Image, variance: Callable[[FloatArray], FloatArray], bayer: Bayer | None
    ) -> float:
        """The frame's mean squared distance from the average, over what noise would make it."""
        stride = len(frame) // _TESTED_ROWS | 1
        new, total = (
            np.stack([plane[::stride] for plane in planes(_cells(image, bayer), bayer)], -1)
            for image in (frame, self._sum)
        )
        count = len(self)
        expected = variance((total + new) / (count + 1)) * (1 + 1 / count)
        return float(np.mean((new - total / count) ** 2 / expected))


def _cells(image: Image, bayer: Bayer | None) -> Image:
    return image[: len(image) // 2 * 2, : image.shape[1] // 2 * 2] if bayer else image


def _fingerprint(frame: Image) -> int:
    return zlib.crc32(np.ascontiguousarray(frame).data)
