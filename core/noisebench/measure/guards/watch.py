"""Whether a frame still shows the scene that is being measured."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from noisebench.image.arrays import BoolArray, FloatArray, Image
from noisebench.measure.accumulate.sums import Range
from noisebench.measure.accumulate.tiles import Tiles

MAX_SHAKE = 2.5
"""Pixels. A smaller shift is vibration, which is corrected for; a larger one is a move."""

_LIGHT_TOLERANCE = 0.12  # A tile may change by this share of its signal, as under bands.
_CHANGED_SHARE = 0.25  # Of a tile's pixels; a few blinking ones must not count.
_TOUCHED_SHARE = 0.04
_CODEC_ERROR = 0.05  # Of the range.
_MOST_IGNORED = 0.3
_LEAST_MATCH = 0.2  # Correlation of a corner with the place to which it was tracked.
_TRACKED_PIXELS = 2_500_000


@dataclass(frozen=True)
class Change:
    """How a frame differs from the reference by more than noise, light and vibration explain."""

    tiles: BoolArray
    """The tiles that show something else."""
    shift: FloatArray | None = None
    """(x, y) in pixels, if the scene as a whole has moved."""
    distance: float = 0.0
    """How far its parts have then moved, in pixels. A rotation has this, but no shift."""


class Watch:
    """Compares each frame with a reference frame."""

    def __init__(self, frame: Image, tiles: Tiles, levels: Range) -> None:
        self.ignored = np.zeros(len(tiles.bands), bool)
        """Tiles in which something keeps moving."""
        self._frame, self._steep, self._mosaic = frame, tiles.steep, bool(tiles.bayer)
        self._black = np.float32(levels.black)
        sample = tiles.sample(frame).astype(np.float32) - self._black
        self._probe = _probe(sample)
        self._signal = np.maximum(self._probe.mean(axis=2), np.float32(1e-30))
        bright = np.argsort(-self._signal, axis=1)[:, : len(tiles.bands) // 2 | 1]
        self._bright = np.arange(len(sample))[:, None], bright
        # Noise and a shift of two pixels both stay within the range of a pixel's neighborhood.
        reach = _probe(_local_range(sample))
        self._reach = np.maximum(reach, np.quantile(reach, 0.5, axis=2, keepdims=True))
        self._reach += np.median(reach) / 2 + max(
            5 * levels.step, levels.is_lossy * _CODEC_ERROR * levels.white
        )
        self._detail = _centered(self._probe[:, : self._steep])
        self._structure = _products(self._detail, self._detail)
        # Detail is real if it exceeds the flattest tiles' noise, or is smoother than noise.
        # It also crosses most rows of its tile, as blinking pixels do not.
        rows = _centered(self._probe).reshape(*sample.shape[:2], -1, sample.shape[-1])
        power = np.quantile(np.square(rows).sum(axis=(0, 3)), 1 / 3, axis=1)
        distinct = power[: self._steep] > 6 * np.quantile(power, 0.3)
        smooth = _products(self._detail[..., 1:], self._detail[..., :-1]) > 0.6 * self._structure
        self._detailed = distinct | smooth

    def inspect(self, frame: Image, sample: Image) -> Change | None:
        """`None` if `frame` shows the reference's scene."""
        probe = _probe(sample)
        probe -= self._black
        levels = np.einsum("cnp->cn", probe) / probe.shape[2]
        detail = _centered(probe[:, : self._steep])
        ratios = (levels / self._signal)[self._bright]
        gain = _median(ratios).clip(0.2, 5)
        unevenness = _median(np.abs(ratios / gain - 1))
        tolerance = (3 * unevenness).clip(_LIGHT_TOLERANCE, 0.4) + np.abs(gain - 1) / 2

        probe -= self._probe * gain[..., None]
        np.abs(probe, out=probe)
        probe -= self._reach * np.maximum(gain, 1)[..., None]
        beyond = (probe > (tolerance * self._signal)[..., None]).view(np.uint8)
        outside = np.einsum("cnp->cn", beyond).max(axis=0) / probe.shape[2]
        is_changed = bool((outside[~self.ignored] > _CHANGED_SHARE).any())

        # Registration costs milliseconds, so it is kept for frames whose detail differs.
        error = detail - self._detail * gain[..., None]
        differs = (_products(error, error) > self._structure / 4)[self._detailed]
        if is_changed or differs.sum() > len(differs) / 4:
            shift = self._registered(frame)
            if shift is not None and shift[2] > MAX_SHAKE * (2 if self._mosaic else 1):
                return Change(np.ones_like(self.ignored), shift[:2], float(shift[2]))
            if shift is None and self._is_unrecognizable(detail):
                return Change(np.ones_like(self.ignored))
        return Change(outside > _TOUCHED_SHARE) if is_changed else None

    def ignore(self, tiles: BoolArray, most: float = _MOST_IGNORED) -> bool:
        """Stop watching `tiles`, unless they add over the share `most` or leave too few."""
        ignored = self.ignored | tiles
        if ignored.mean() > min(self.ignored.mean() + most, _MOST_IGNORED):
            return False
        self.ignored = ignored
        return True

    def _is_unrecognizable(self, detail: FloatArray) -> bool:
        perfect = np.sqrt(_products(detail, detail) * self._structure)
        unlike = (_products(detail, self._detail) <= 0.2 * perfect)[self._detailed]
        return bool(unlike.sum() > len(unlike) / 2)

    def _registered(self, frame: Image) -> FloatArray | None:
        """Shift (x, y) and typical distance of the scene's corners; `None` if they are lost."""
        reference, corners, scale = self._landmarks
        if len(corners) < 6:
            return None
        current, _ = self._gray(frame)
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            reference, current, corners, corners.copy(), maxLevel=4
        )
        start, end = corners[found.ravel() == 1], moved[found.ravel() == 1]
        if len(start) < 6:
            return None
        _, agree = cv2.estimateAffinePartial2D(start, end, ransacReprojThreshold=1.5)
        if agree.sum() < max(5, 0.35 * len(corners)):
            return None
        start, end = start[agree.ravel() == 1], end[agree.ravel() == 1]
        # Where a scene has no corners, the tracker follows rolling bands instead.
        before, after = _corner_detail(reference, start), _corner_detail(current, end)
        if np.median(np.vecdot(before, after)) < _LEAST_MATCH:
            return None
        shifts = (end - start) * scale
        return np.append(shifts.mean(axis=0), np.median(np.hypot(*shifts.T)))

    @cached_property
    def _landmarks(self) -> tuple[Image, Image, int]:
        gray, scale = self._gray(self._frame)
        corners = cv2.goodFeaturesToTrack(gray, 80, 0.02, max(2, min(gray.shape) / 24), blockSize=7)
        return gray, np.reshape(() if corners is None else corners, (-1, 2)), scale

    def _gray(self, frame: Image) -> tuple[Image, int]:
        """An 8-bit picture of `frame` that ignores its brightness, and how much smaller it is."""
        gray = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) if frame.ndim == 3 else frame
        scale = 1
        while gray.size > _TRACKED_PIXELS or (self._mosaic and scale == 1):
            gray, scale = cv2.pyrDown(gray), 2 * scale
        mean, spread = (value.item() for value in cv2.meanStdDev(gray))
        stretch = 45 / (spread or 1)
        stretched = cv2.addWeighted(gray, stretch, gray, 0, 100 - mean * stretch, dtype=cv2.CV_8U)
        return stretched, scale


def _corner_detail(gray: Image, corners: Image) -> FloatArray:
    """(corner, pixel): unit vectors of what surrounds each, less what has only one direction."""
    around = np.array([cv2.getRectSubPix(gray, (15, 15), corner.tolist()) for corner in corners])
    detail = around - around.mean(axis=2, keepdims=True)
    detail = (detail - detail.mean(axis=1, keepdims=True)).reshape(len(corners), -1)
    return np.asarray(detail / (np.linalg.norm(detail, axis=1, keepdims=True) + 1e-9))


def _probe(sample: Image) -> FloatArray:
    """(channel, tile, pixel): every fourth row of each tile, which is enough to see a change."""
    return sample[:, :, 1::4].astype(np.float32).reshape(*sample.shape[:2], -1)


def _median(values: FloatArray) -> FloatArray:
    """Per channel, as a column; a fraction of `np.median`'s cost on so few values."""
    return np.sort(values, axis=1)[:, values.shape[1] // 2, None]


def _local_range(sample: FloatArray) -> FloatArray:
    padded = np.pad(sample, ((0, 0), (0, 0), (2, 2), (0, 0)), mode="edge")
    stacked = padded.reshape(-1, padded.shape[-1])
    spread = cv2.morphologyEx(stacked, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    return np.asarray(spread, np.float32).reshape(padded.shape)[:, :, 2:-2]


def _centered(probe: FloatArray) -> FloatArray:
    """Each row less its mean, so that bands are no detail."""
    side = round(2 * probe.shape[2] ** 0.5)
    rows = probe.reshape(-1, side)
    means = rows @ np.full((side, 1), 1 / side, np.float32)
    return np.asarray(rows - means).reshape(probe.shape)


def _products(first: FloatArray, second: FloatArray) -> FloatArray:
    """Per tile, the sum of two probes' products."""
    return np.asarray(np.einsum("cnp,cnp->n", first, second))
