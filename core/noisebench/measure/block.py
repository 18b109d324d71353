"""Some tens of frames, reduced to sums that hold the camera's noise and nothing else."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from noisebench.image.arrays import BoolArray, FloatArray, Image, IntArray
from noisebench.measure.guards import changes as shared
from noisebench.measure.guards.clipping import count_clipped
from noisebench.measure.guards.memory import frame_correlation, settling_frames
from noisebench.measure.tiles import Tiles

FEW_FRAMES = 8
_KEPT_COURSES = 256
_LIKENESS_VALUES = 200_000
_TINY = np.float32(1e-18)  # Under any real variance, yet no quotient overflows.


@dataclass(frozen=True)
class Range:
    """How levels are stored, in DN."""

    black: float
    white: float
    step: float
    is_declared: bool
    """The white level is known. Otherwise it rises with the levels seen."""


@dataclass(frozen=True)
class Bench:
    """What the frames showed besides noise: sums over blocks, each weighted by its frames."""

    flicker: float
    """Relative variance of the light from frame to frame."""
    bands: float
    """Relative variance of the light from row to row."""
    shake: float
    """Variance of the image's position, pixels²."""
    frames: float
    """The noise's correlation between consecutive frames."""
    neighbors: float
    """Its correlation between adjacent pixels."""
    seams: float
    """How much weaker that is across the borders of a codec's 8×8 blocks."""
    channels: FloatArray
    """Its correlation between R and G, R and B, G and B."""
    visibility: float
    """Squared signal over noise variance: how much a change of the light matters."""
    doubt: float
    """Relative standard error of the corrections, which no number of pixels averages out."""

    def __add__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    def __mul__(self, factor: float) -> Self:
        return type(self)(*(getattr(self, f.name) * factor for f in fields(self)))


@dataclass(frozen=True)
class Sums:
    """Totals over frames. Arrays are shaped like a sample unless they say otherwise."""

    frames: int
    levels: FloatArray
    squares: FloatArray
    """Of the noise. They are expected to be `divisor` times the variance."""
    products: FloatArray
    """(channel, tile): of the noise times that of the pixel below."""
    divisor: float
    freedom: float
    """Degrees of freedom in each of `squares`."""
    steps: FloatArray
    """Of the differences between consecutive frames (Hwang et al. 2007, eq. 9)."""
    low: FloatArray
    """Samples at the lower limit."""
    high: FloatArray
    """Samples at the upper limit."""
    bench: Bench
    trend: tuple[float, float]
    """Least and greatest brightness, flicker aside, DN above black."""
    course: FloatArray
    """(frame, 2, channel, tile): level and noise variance in frames spread over the run."""

    def __add__(self, other: Self) -> Self:
        separate = {"trend", "course"}
        names = [field.name for field in fields(self) if field.name not in separate]
        totals = {name: getattr(self, name) + getattr(other, name) for name in names}
        course = np.concatenate([self.course, other.course])
        if len(course) > _KEPT_COURSES:
            course = np.concatenate(
                [course[: -_KEPT_COURSES // 2 : 2], course[-_KEPT_COURSES // 2 :]]
            )
        ends = self.trend + other.trend
        return replace(self, **totals, trend=(min(ends), max(ends)), course=course)


def reduce_block(
    stack: Image,
    times: IntArray,
    tiles: Tiles,
    levels: Range,
    ignored: BoolArray,
    noise: FloatArray,
) -> tuple[Sums, FloatArray]:
    """The sums of `stack`, samples of the frames at `times`, and what is left of it as noise.

    `noise` is room for that, shaped like `stack`: fresh memory would cost as much as the work.
    """
    frames, side = len(stack), stack.shape[-1]
    low, high = count_clipped(stack, levels.white, levels.step)
    noise[:] = stack
    by_tile = noise.reshape(*noise.shape[:3], -1)
    mean = noise.mean(axis=0)
    noise -= mean
    noise[:, :, ignored] = 0
    steps = noise[-1] - noise[0]
    lit = (low + high < frames / 2) & ~ignored[:, None, None]
    signal = np.maximum(mean - np.float32(levels.black), 0) * lit
    row_signal = _row_sums(signal)

    rows = _row_sums(noise)
    tile_levels = rows.sum(axis=3) / side**2 + mean.mean(axis=(2, 3))
    patterns = shared.motion_patterns(mean[:, : tiles.steep])
    motion = np.moveaxis(np.moveaxis(by_tile[:, :, : tiles.steep], 0, 2) @ patterns, 2, 0)
    shake = shared.shake_power(motion, patterns)
    light = shared.without_shifts(rows, motion) if shake else rows
    bands = shared.band_power(light, row_signal, tiles.bands, lag=1)
    brightness = light.mean(axis=(1, 2, 3), dtype=float) / side + mean.mean() - levels.black
    if frames <= FEW_FRAMES:
        shared.remove_common_light(noise, mean, lit & noise.any(axis=(0, 4))[..., None])
        rows = _row_sums(noise)
    basis = shared.quiet_courses(noise, rows, motion, len(np.unique(tiles.bands)) * side)
    keep = basis @ basis.T
    if basis.shape[1] < frames - 1:
        noise = (keep @ noise.reshape(frames, -1)).reshape(noise.shape)
        rows = (keep @ rows.reshape(frames, -1)).reshape(rows.shape)

    squares = np.einsum("t...,t...->...", noise, noise)
    typical = np.sqrt(squares).mean(axis=(2, 3), keepdims=True) ** 2
    visibility = float(np.square(signal).mean() * basis.shape[1] / (typical.mean() + _TINY))
    if bands * visibility > 0.05:
        left = (
            shared.band_power(rows, row_signal, tiles.bands, lag=0) * (frames - 1) / basis.shape[1]
        )
        if left * visibility > 0.01:
            shared.remove_bands(noise, signal, tiles.bands)
            squares = np.einsum("t...,t...->...", noise, noise)

    # Blinking pixels and clipped ones must not sway what follows.
    ordinary = (squares <= typical * (8 + 40 / basis.shape[1])) & (low + high == 0)
    scale = ordinary / (np.sqrt(typical) + _TINY) * (typical > 0)
    roughness = (mean.var(axis=(2, 3), keepdims=True) / (typical + _TINY)).min(axis=0).ravel()
    flat = np.argsort(roughness)[: max(4, len(roughness) // 2)]
    by_tile, sparse = noise.reshape(by_tile.shape), np.s_[:, flat, :: scale.size // 24_000 | 1]
    pixels = (by_tile[:, *sparse] * scale.reshape(by_tile.shape[1:])[sparse]).reshape(frames, -1)
    correlation = frame_correlation(pixels, basis, times)
    passed = keep @ correlation @ keep
    memory = float(np.diagonal(correlation, 1).max())
    if (
        memory
        and (start := min(settling_frames(stack[:, :, flat], memory), frames - 4, frames // 2)) > 0
    ):
        return reduce_block(stack[start:], times[start:], tiles, levels, ignored, noise[start:])

    flicker, trend = _flicker_and_trend(brightness) if visibility > 1 else (0.0, (1.0, 1.0))
    divisor = float(np.trace(passed))
    unseen = basis.shape[1] / divisor - 1  # Slow noise that these frames had no time to show.
    bench = Bench(
        flicker,
        bands,
        shake,
        memory,
        *_likeness(noise[: max(2, _LIKENESS_VALUES // noise[0].size), :, flat] * scale[:, flat]),
        visibility,
        np.hypot(0.06 * unseen / frames**0.5, 0.005 * shake**0.5),
    )
    course = _course(noise, ordinary, tile_levels, keep, np.diagonal(passed))
    freedom = divisor**2 / float(np.square(passed).sum())
    products = np.vecdot(by_tile[..., side:], by_tile[..., :-side]).sum(axis=0, dtype=float)
    sums = Sums(
        frames, mean.astype(float) * frames, squares.astype(float), products, divisor,
        freedom, steps, low, high, bench * frames, trend, course,
    )  # fmt: skip
    return sums, noise


def _row_sums(values: FloatArray) -> FloatArray:
    side = values.shape[-1]
    return (values.reshape(-1, side) @ np.ones(side, np.float32)).reshape(values.shape[:-1])


def _flicker_and_trend(brightness: FloatArray) -> tuple[float, tuple[float, float]]:
    frames, mean = len(brightness), float(brightness.mean())
    time = np.linspace(-1, 1, frames)
    order = 0 if frames < 4 else 1 if frames < 16 else 3
    trend = np.polyval(np.polyfit(time, brightness, order), time)
    variance = float(np.square(brightness - trend).sum() / (frames - order - 1))
    # Flicker tilts the trend by chance, so only what stands clear of that is drift.
    if np.ptp(trend) < 3 * np.sqrt(variance):
        return float(brightness.var(ddof=1)) / (mean**2 + 1e-30), (mean, mean)
    return variance / (mean**2 + 1e-30), (float(trend.min()), float(trend.max()))


def _likeness(noise: FloatArray) -> tuple[float, float, FloatArray]:
    """The `neighbors`, `seams` and `channels` of `Bench`, from noise of even strength."""
    power = np.einsum("tcnyx,tcnyx->c", noise, noise).astype(float) + 1e-30
    side, far = noise.shape[-1], noise.shape[-1] // 2
    neighbors, seams = [], []
    for lines in (noise, noise.swapaxes(3, 4)):
        lines = lines.reshape(-1, side)
        likeness = lines.T @ lines * side / power.sum()
        # Row noise makes far pixels as alike as near ones, and is no sign of processing.
        adjacent = np.diagonal(likeness, 1) - np.diagonal(likeness, far).mean()
        neighbors.append(adjacent.mean())
        seams.append(adjacent[[3, 5, 9, 11]].mean() - adjacent[7] if side == 16 else 0)
    channels = []
    if len(power) == 3:
        for first, second in ((0, 1), (0, 2), (1, 2)):
            same = np.vdot(noise[:, first], noise[:, second])
            channels.append(same / np.sqrt(power[first] * power[second]))
    return float(max(neighbors, key=abs)), float(min(seams)), np.array(channels)


def _course(
    noise: FloatArray, ordinary: Image, levels: FloatArray, keep: FloatArray, passed: FloatArray
) -> FloatArray:
    """`Sums.course`. It leaves out frames that were spent on a shared change."""
    frames, pixels = len(noise), noise.shape[-1] ** 2
    weight = ordinary.reshape(*ordinary.shape[:2], pixels).astype(np.float32)
    weight *= weight.mean(axis=2, keepdims=True) > 0.9
    variance = np.array(
        [np.vecdot(np.square(each).reshape(weight.shape), weight) for each in noise]
    )
    variance /= weight.sum(axis=2) * passed[:, None, None].clip(1e-6) + _TINY
    # Taking a course out mixes a little of every frame's noise into the others.
    mixing = np.square(keep) / np.diagonal(keep)[:, None].clip(1e-6)
    mixed = (mixing @ levels.reshape(frames, -1)).reshape(levels.shape)
    return np.asarray(np.stack([mixed, variance], axis=1)[passed > 0.3 * passed.max()])
