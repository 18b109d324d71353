"""Whether a frame still shows the scene that is being measured."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from noisebench.image.arrays import BoolArray, FloatArray, Image
from noisebench.measure.tiles import Tiles

MAX_SHAKE = 2.5
"""Pixels. A smaller shift is vibration, which is corrected for; a larger one is a move."""

_LIGHT_TOLERANCE = 0.12  # A tile may change by this share of its signal, as under bands.
_CHANGED_SHARE = 0.25  # Of a tile's pixels; a few blinking ones must not count.
_TOUCHED_SHARE = 0.04
_TRACKED_PIXELS = 2_500_000


@dataclass(frozen=True)
class Change:
    """How a frame differs from the reference by more than noise, light and vibration explain."""

    tiles: BoolArray
    """The tiles that show something else."""
    shift: FloatArray | None = None
    """(x, y) in pixels, if the scene as a whole has moved."""


class Watch:
    """Compares each frame with a reference frame."""

    def __init__(self, frame: Image, tiles: Tiles, black: float, mosaic: bool) -> None:
        self.ignored = np.zeros(len(tiles.bands), bool)
        """Tiles in which something keeps moving."""
        self._frame, self._steep, self._black, self._mosaic = frame, tiles.steep, black, mosaic
        sample = tiles.sample(frame).astype(np.float32) - np.float32(black)
        self._probe = _probe(sample)
        self._levels = self._probe.mean(axis=2)
        # Noise and a shift of two pixels both stay within the range of a pixel's neighborhood.
        reach = _probe(_local_range(sample))
        self._reach = np.maximum(reach, np.quantile(reach, 0.5, axis=2, keepdims=True))
        self._reach += np.median(reach) / 2 + (frame.dtype.kind != "f")
        self._detail = _centered(sample[:, : self._steep])
        self._structure = _energy(self._detail)
        # Detail is real only if it stands clear of the noise, which the flattest tiles show.
        quiet = np.quantile(_energy(_centered(sample)), 0.3)
        self._distinct = self._structure > 6 * quiet
        self._textured = _neighbor_likeness(self._detail) > 0.6

    def inspect(self, frame: Image, sample: Image) -> Change | None:
        """`None` if `frame` shows the reference's scene."""
        probe = _probe(sample) - np.float32(self._black)
        levels = probe.mean(axis=2)
        signal = np.maximum(self._levels, 1e-30)
        gain = np.clip(_middle(levels / signal, signal), 0.2, 5)[:, None]
        unevenness = _middle(np.abs(levels / (gain * signal) - 1), signal)[:, None]
        tolerance = np.clip(3 * unevenness, _LIGHT_TOLERANCE, 0.4) + np.abs(gain - 1) / 2
        allowed = self._reach * np.maximum(gain, 1)[..., None]
        allowed += (tolerance * signal)[..., None]
        probe -= self._probe * gain[..., None]
        outside = (np.abs(probe, out=probe) > allowed).sum(axis=2, dtype=np.uint8)
        changed = (outside.max(axis=0) > _CHANGED_SHARE * probe.shape[2]) & ~self.ignored
        touched = outside.max(axis=0) > _TOUCHED_SHARE * probe.shape[2]

        if changed.any() or self._detail_differs(sample, gain):
            shift = self._registered(frame)
            if shift is not None and shift[2] > MAX_SHAKE * (2 if self._mosaic else 1):
                return Change(touched, shift[:2])
            if shift is None and self._is_unrecognizable(sample):
                return Change(~self.ignored)
        return Change(touched) if changed.any() else None

    def _detail_differs(self, sample: Image, gain: FloatArray) -> bool:
        """Whether registration is worth its cost."""
        detail = _centered(sample[:, : self._steep].astype(np.float32))
        differs = _energy(detail - self._detail * gain[..., None, None]) > self._structure / 4
        watched = self._distinct | self._textured
        return bool((differs & watched).sum() > watched.sum() / 4)

    def _is_unrecognizable(self, sample: Image) -> bool:
        detail = _centered(sample[:, : self._steep].astype(np.float32))
        shared = np.einsum("cnyx,cnyx->n", detail, self._detail)
        unlike = shared <= 0.2 * np.sqrt(_energy(detail) * self._structure)
        watched = self._distinct | self._textured
        return bool((unlike & watched).sum() > watched.sum() / 2)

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
        shifts = (end - start)[agree.ravel() == 1] * scale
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


def _probe(sample: Image) -> FloatArray:
    """(channel, tile, pixel): every fourth row of each tile, which is enough to see a change."""
    return sample[:, :, 1::4].astype(np.float32).reshape(*sample.shape[:2], -1)


def _middle(values: FloatArray, signal: FloatArray) -> FloatArray:
    """Per channel, the median of `values` weighted by `signal`."""
    order = np.argsort(values, axis=1)
    channels = np.arange(len(values))
    weight = np.cumsum(signal[channels[:, None], order], axis=1)
    return np.asarray(values[channels, order[channels, (weight < weight[:, -1:] / 2).sum(axis=1)]])


def _local_range(sample: FloatArray) -> FloatArray:
    padded = np.pad(sample, ((0, 0), (0, 0), (2, 2), (0, 0)), mode="edge")
    stacked = padded.reshape(-1, padded.shape[-1])
    spread = cv2.morphologyEx(stacked, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    return np.asarray(spread, np.float32).reshape(padded.shape)[:, :, 2:-2]


def _centered(sample: FloatArray) -> FloatArray:
    return np.asarray(sample - sample.mean(axis=(2, 3), keepdims=True))


def _energy(sample: FloatArray) -> FloatArray:
    """Per tile, the sum of squares."""
    return np.asarray(np.einsum("cnyx,cnyx->n", sample, sample))


def _neighbor_likeness(detail: FloatArray) -> FloatArray:
    """Per tile, the correlation of adjacent pixels: high for texture, 0 for a sensor's noise."""
    shared = np.einsum("cnyx,cnyx->n", detail[..., 1:], detail[..., :-1])
    return np.asarray(shared / (_energy(detail) + 1e-30))
