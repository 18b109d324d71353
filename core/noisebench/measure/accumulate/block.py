"""Some tens of frames, reduced to sums that hold the camera's noise and nothing else."""

import math
from dataclasses import dataclass

import numpy as np

from noisebench.image.arrays import BoolArray, FloatArray, Image, IntArray
from noisebench.measure.accumulate.sums import FEW_FRAMES, Bench, Range, Sums
from noisebench.measure.accumulate.tiles import Tiles
from noisebench.measure.guards import changes as shared
from noisebench.measure.guards.clipping import count_clipped
from noisebench.measure.guards.likeness import likeness, smooth_changes
from noisebench.measure.guards.memory import frame_correlation, settling_frames

_FRAMES_FOR_BANDS = 5  # Fewer have no time courses to spare for them.
_LIKENESS_VALUES = 200_000
_MEMORY_VALUES = 24_000  # Per frame.
_TINY = np.float32(1e-18)  # Under any real variance, yet no quotient overflows.


@dataclass(frozen=True)
class _Steadied:
    """A block without the changes that its pixels share, and the sizes of those."""

    noise: FloatArray
    squares: FloatArray
    basis: FloatArray
    """(frame, course): the time courses that are left."""
    offset: FloatArray | float
    """Of the level to which `squares` belong, from the mean: not all frames count alike in them."""
    brightness: FloatArray
    """Per frame, the mean level above black."""
    bands: float
    shake: float
    visibility: float


def reduce_block(
    stack: Image, times: IntArray, tiles: Tiles, levels: Range, ignored: BoolArray, room: FloatArray
) -> tuple[Sums, FloatArray]:
    """The sums of `stack`, samples of the frames at `times`, and what is left of it as noise.

    `room` is scratch space shaped like `stack`: fresh memory would cost as much as the work.
    """
    frames, side = len(stack), stack.shape[-1]
    low, high = count_clipped(stack, levels.white, levels.step)
    room[:] = stack
    mean = room.mean(axis=0)
    room -= mean
    room[:, :, ignored] = 0
    steps, rows = room[-1] - room[0], _row_sums(room)
    tile_levels = rows.sum(axis=3) / side**2 + mean.mean(axis=(2, 3))
    lit = (low + high < frames / 2) & ~ignored[:, None, None]
    steadied = _steady(room, rows, mean - np.float32(levels.black), lit, tiles)
    noise, squares, basis = steadied.noise, steadied.squares, steadied.basis

    # What describes the camera as a whole comes from flat tiles, without blinking or clipping.
    typical = _typical(squares)
    ordinary = (squares <= typical * (8 + 40 / basis.shape[1])) & (low + high == 0)
    scale = ordinary / (np.sqrt(typical) + _TINY) * (typical > 0)
    roughness = (mean.var(axis=(2, 3), keepdims=True) / (typical + _TINY)).min(axis=0).ravel()
    by_tile, stride = _by_tile(noise), scale.size // _MEMORY_VALUES | 1
    products = np.vecdot(by_tile[..., side:], by_tile[..., :-side]).sum(axis=0, dtype=float)
    disturbed = smooth_changes(squares.astype(float), products, basis.shape[1])[1]
    flat = np.lexsort((roughness, disturbed))[: max(4, len(roughness) // 2)]
    sparse = by_tile[..., ::stride][:, :, flat] * _by_tile(scale)[:, flat, ::stride]
    correlation = frame_correlation(sparse.reshape(frames, -1), basis, times)
    memory = float(np.diagonal(correlation, 1).max())
    unsettled = settling_frames(stack[:, :, flat], memory) if memory else 0
    if (start := min(unsettled, frames - 4, frames // 2)) > 0:
        return reduce_block(stack[start:], times[start:], tiles, levels, ignored, room[start:])

    keep = basis @ basis.T
    passed = keep @ correlation @ keep  # The covariance of `noise`, per unit of variance.
    divisor = float(np.trace(passed))
    unseen = basis.shape[1] / divisor - 1  # Slow noise that these frames had no time to show.
    even = noise[: max(2, _LIKENESS_VALUES // scale.size), :, flat] * scale[:, flat]
    neighbors, seams, channels, row_share = likeness(even)
    row_noise = row_share / float(np.square(scale[:, flat]).mean() + _TINY)
    # Row noise averages out only over the rows, of which the fuller ones count for more.
    image_rows = side * len(tiles.bands) ** 2 / np.square(np.bincount(tiles.bands)).sum()
    flicker, trend = 0.0, (1.0, 1.0)
    if steadied.visibility > 1:
        flicker, trend = _flicker_and_trend(steadied.brightness, row_noise / image_rows)
    doubts = 0.09 * unseen, row_share * (2 / image_rows) ** 0.5
    bench = Bench(
        flicker=flicker,
        bands=steadied.bands,
        shake=steadied.shake,
        frames=memory,
        neighbors=neighbors,
        seams=seams,
        channels=channels,
        row_noise=row_noise,
        visibility=steadied.visibility,
        doubt=math.hypot(math.hypot(*doubts) / frames**0.5, 0.008 * steadied.shake**0.5),
    )
    sums = Sums(
        frames=frames,
        levels=(mean.astype(float) + steadied.offset) * frames,
        squares=squares.astype(float),
        products=products,
        divisor=divisor,
        freedom=divisor**2 / float(np.square(passed).sum()),
        steps=steps,
        low=low,
        high=high,
        bench=bench * frames,
        trend=trend,
        course=_course(by_tile, _by_tile(ordinary), tile_levels, keep, np.diagonal(passed)),
    )
    return sums, noise


def _steady(
    changes: FloatArray, rows: FloatArray, level: FloatArray, lit: BoolArray, tiles: Tiles
) -> _Steadied:
    """Measure and remove what the pixels' `changes` share. `level` is their mean above black."""
    frames, side = len(changes), changes.shape[-1]
    signal = np.maximum(level, 0) * lit
    row_signal = _row_sums(signal)
    patterns = shared.motion_patterns(level[:, : tiles.steep])
    steep = np.moveaxis(_by_tile(changes)[:, :, : tiles.steep], 0, 2)
    motion = np.moveaxis(steep @ patterns, 2, 0)
    shake = shared.shake_power(motion, patterns)
    light = shared.without_shifts(rows, motion) if shake else rows
    row_signal = shared.off_edges(row_signal) if shake else row_signal
    bands = shared.band_power(_without_trend(light), row_signal, tiles.bands, lag=1) / (frames - 1)
    brightness = light.mean(axis=(1, 2, 3), dtype=float) / side + level.mean()

    if frames <= FEW_FRAMES:
        if bands and frames < _FRAMES_FOR_BANDS:  # First, or a part would pass for common light.
            shared.remove_bands(changes, signal, tiles.bands)
        alive = np.abs(changes).max(axis=(0, 4))[..., None] > 0  # Not a border, or drawn on.
        shared.remove_common_light(changes, level, lit & alive)
        rows = _row_sums(changes)
    image_rows = len(np.unique(tiles.bands)) * side
    shaken = shake and shake * shared.gentle_slope(level)
    basis = shared.quiet_courses(changes, rows, motion, image_rows, shaken=shaken)
    noise = _within(basis, changes)
    squares = _squares(noise)
    if (
        frames > FEW_FRAMES
        and (fewer := shared.without_fading(basis, noise, squares, level)) is not basis
    ):
        basis, noise = fewer, _within(fewer, noise)
        squares = _squares(noise)
    kept = basis.shape[1]
    offset = 0.0 if noise is changes else np.tensordot(np.square(basis).sum(1) / kept, changes, 1)
    visibility = float(np.square(signal).mean() * kept / (_typical(squares).mean() + _TINY))
    if bands * visibility > 0.05:
        left = shared.band_power(np.tensordot(basis.T, rows, 1), row_signal, tiles.bands, lag=0)
        if left / kept * visibility > 0.01:
            shared.remove_bands(noise, signal, tiles.bands)
            squares = _squares(noise)
    return _Steadied(noise, squares, basis, offset, brightness, bands, shake, visibility)


def _within(basis: FloatArray, changes: FloatArray) -> FloatArray:
    """The part of `changes`, whose mean is 0, that follows the time courses in `basis`."""
    is_complete = basis.shape[1] == len(basis) - 1
    return changes if is_complete else np.tensordot(basis @ basis.T, changes, 1)


def _without_trend(rows: FloatArray) -> FloatArray:
    """What only grows or fades is drift, however unevenly it lies on the picture."""
    ramp = np.linspace(-1, 1, len(rows), dtype=np.float32) * (len(rows) >= 6)
    return rows - np.multiply.outer(ramp, np.tensordot(ramp, rows, 1) / max(float(ramp @ ramp), 1))


def _by_tile(values: Image) -> Image:
    return values.reshape(*values.shape[:-2], -1)


def _squares(noise: FloatArray) -> FloatArray:
    return np.asarray(np.einsum("t...,t...->...", noise, noise))


def _typical(squares: FloatArray) -> FloatArray:
    """A mean per tile that a few wild pixels hardly move."""
    return np.asarray(np.sqrt(squares).mean(axis=(2, 3), keepdims=True) ** 2)


def _row_sums(values: FloatArray) -> FloatArray:
    side = values.shape[-1]
    return (values.reshape(-1, side) @ np.ones(side, np.float32)).reshape(values.shape[:-1])


def _flicker_and_trend(brightness: FloatArray, noise: float) -> tuple[float, tuple[float, float]]:
    """`noise` is the variance that the sensor itself gives the `brightness`."""
    frames, mean = len(brightness), float(brightness.mean())
    time = np.linspace(-1, 1, frames)
    order = 0 if frames < 4 else 1 if frames < 16 else 3
    trend = np.polyval(np.polyfit(time, brightness, order), time)
    variance = float(np.square(brightness - trend).sum() / (frames - order - 1))
    # Flicker tilts the trend by chance, so only what stands clear of that is drift.
    if np.ptp(trend) < 3 * np.sqrt(variance):
        variance, trend = float(brightness.var(ddof=1)), np.array([mean])
    return max(variance - noise, 0) / (mean**2 + 1e-30), (float(trend.min()), float(trend.max()))


def _power_within_rows(noise: FloatArray) -> FloatArray:
    """Per tile. Row noise is left out, since all the tiles of a row would rise and fall with it."""
    side = math.isqrt(noise.shape[-1])
    rows = _row_sums(noise.reshape(*noise.shape[:-1], side, side))
    return np.asarray(np.vecdot(noise, noise) - np.vecdot(rows, rows) / side)


def _course(
    noise: FloatArray, ordinary: BoolArray, levels: FloatArray, keep: FloatArray, passed: FloatArray
) -> FloatArray:
    """`Sums.course`. It leaves out frames that were spent on a shared change."""
    weight = (ordinary & (ordinary.mean(axis=2, keepdims=True) > 0.9)).astype(np.float32)
    variance = np.array([_power_within_rows(frame * weight) for frame in noise])
    variance /= weight.sum(axis=2) * passed[:, None, None].clip(1e-6) + _TINY
    # Taking a course out mixes a little of every frame's noise into the others.
    mixed = np.tensordot(np.square(keep) / np.diagonal(keep)[:, None].clip(1e-6), levels, 1)
    return np.asarray(np.stack([mixed, variance], axis=1)[passed > 0.3 * passed.max()])
