"""Frames of one unchanging field, split into what varies in time and what varies in space."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import cv2
import numpy as np

from noisebench.errors import MeasurementError
from noisebench.image.arrays import FloatArray, Image, as_image
from noisebench.image.channels import channel_names, planes
from noisebench.image.encoding import Encoding, Picture, infer_step
from noisebench.model.capture import differences
from noisebench.model.profile import Profile
from noisebench.model.sensor import Figure
from noisebench.sources.base import Source

LIVE_FRAMES = 32
"""Taken from a live source, unless a count is given."""
_GRID = 24

Progress = Callable[[int], None]
"""Called with the number of frames read so far."""


class Stack:
    """One channel's running sums. Its memory does not grow with the frames."""

    def __init__(self) -> None:
        self.frames = 0
        self._squares = self._offsets = self._offset_squares = 0.0

    def add(self, plane: Image) -> None:
        if not self.frames:
            # Sums about the first frame stay small enough for single precision.
            self._first = plane.astype(np.float32)
            self._sum = np.zeros_like(self._first)
        change = plane - self._first
        offset, variance = moments(change)
        self._sum += change
        self._squares += variance
        self._offsets += offset
        self._offset_squares += offset**2
        self.frames += 1

    @property
    def mean(self) -> FloatArray:
        return self._first + self._sum / np.float32(self.frames)

    @property
    def temporal_variance(self) -> float:
        """Of one pixel, without what a whole frame shares. Of a pair, half its difference's."""
        return max(self._squares - moments(self._sum)[1] / self.frames, 0) / (self.frames - 1)

    @property
    def temporal_error(self) -> float:
        """Relative standard error of `temporal_variance`."""
        return float(np.sqrt(2 / (self._sum.size * (self.frames - 1))))

    @property
    def level(self) -> Figure:
        """The mean over pixels and frames. Its error is how much the frames' own means vary."""
        scatter = max(self._offset_squares - self._offsets**2 / self.frames, 0) / (self.frames - 1)
        scatter = max(scatter, self.temporal_variance / self._sum.size)
        return Figure(value=max(moments(self.mean)[0], 0), error=np.sqrt(scatter / self.frames))

    def pattern_variance(self) -> tuple[float, float]:
        """EMVA's s²: spatial variance of the mean, less the temporal variance left in it.

        Also its standard error.
        """
        spatial, left = moments(self.mean)[1], self.temporal_variance / self.frames
        error = np.hypot(spatial * np.sqrt(2 / self._sum.size), left * self.temporal_error)
        return spatial - left, float(error)


def moments(plane: Image) -> tuple[float, float]:
    """Mean and variance over the pixels."""
    mean, deviation = cv2.meanStdDev(plane)
    return float(mean[0, 0]), float(deviation[0, 0]) ** 2


def coarse(plane: Image) -> FloatArray:
    """Means over a grid of cells, in which a scene shows and noise does not."""
    rows, columns = (int(np.clip(side // 8, 1, _GRID)) for side in plane.shape)
    means = cv2.resize(np.asarray(plane, np.float32), (columns, rows), interpolation=cv2.INTER_AREA)
    return np.asarray(means, np.float64)


def deviation(variance: float, error: float) -> Figure:
    """The root of a measured variance, or its upper limit if it cannot be told from zero."""
    if variance > 2 * error:
        return Figure(value=np.sqrt(variance), error=error / (2 * np.sqrt(variance)))
    return Figure(value=np.sqrt(max(variance, 0) + 2 * error), upper_limit=True)


def matching_planes(
    profile: Profile,
    frames: Iterable[Image],
    what: str,
    count: int | None,
    progress: Progress | None,
) -> Iterator[list[Image]]:
    """The channels of each frame but exact repeats, if they are what `profile`'s camera gives."""
    if count is not None and count < 2:
        raise MeasurementError(f"A count of {count} is too few. Take two {what} frames or more.")
    encoding = Encoding()
    if isinstance(frames, Source):
        _check_source(profile, frames, what)
        encoding, count = frames.encoding, count or (LIVE_FRAMES if frames.live else None)
    used, previous = 0, None
    for seen, array in enumerate(islice(frames, count), 1):
        frame = as_image(array)
        if previous is None:
            _check_first(profile, Picture(frame, encoding), what)
        elif (frame.shape, frame.dtype) != (previous.shape, previous.dtype):
            raise MeasurementError(f"The {what} frames differ in size or depth. Use one format.")
        if frame.dtype.kind == "f" and not np.isfinite(frame).all():
            raise MeasurementError(f"A {what} frame holds NaN or infinity. Use finite frames.")
        # A sensor quieter than its step gives the same uniform frame again and again.
        if previous is None or not np.array_equal(frame, previous) or not np.ptp(frame):
            used, previous = used + 1, frame.copy()
            yield planes(frame, encoding.bayer or profile.bayer)
        if progress:
            progress(seen)
    if used < 2:
        raise MeasurementError(
            f"Fewer than two of the {what} frames differ from each other, so they show no noise. "
            "Give two or more separate exposures."
        )


def _check_source(profile: Profile, source: Source, what: str) -> None:
    # Neither changes a bare sensor's noise, and a flat field needs an exposure of its own.
    free = ("exposure", "white_balance") if what == "flat" else ("exposure",)
    settings = {name: value for name, value in source.settings().items() if name not in free}
    changed = differences(settings, profile.capture.settings)
    if source.compression and not profile.capture.compression:
        changed.append(f"{source.compression} against no compression")
    if changed:
        raise _mismatch(what, ", ".join(changed))


def _check_first(profile: Profile, picture: Picture, what: str) -> None:
    frame, size = picture.pixels, picture.pixels.shape[1::-1]
    names = channel_names(
        frame, picture.encoding.bayer or (profile.bayer if frame.ndim == 2 else None)
    )
    if names != profile.channels:
        raise _mismatch(what, f"channels {', '.join(names)} against {', '.join(profile.channels)}")
    if profile.capture.size not in (None, size):
        raise _mismatch(what, "{}×{} against {}×{}".format(*size, *profile.capture.size or ()))
    if frame.dtype == np.uint8 and profile.white_level > 255:
        raise _mismatch(what, f"8 bits against a white level of {profile.white_level:g}")
    if (step := infer_step(frame)) != profile.step and np.ptp(frame):
        raise _mismatch(what, f"levels in steps of {step:g} against {profile.step:g}")
    profile.fit_to(picture)


def _mismatch(what: str, cause: str) -> MeasurementError:
    return MeasurementError(
        f"The {what} frames do not match the profile: {cause}. "
        "Take them with the camera and settings of the calibration."
    )
