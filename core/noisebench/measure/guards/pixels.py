"""Which pixels speak for the camera: not hot, dead, clipped or on a shaking edge."""

from dataclasses import dataclass

import numpy as np

from noisebench.image.arrays import BoolArray, FloatArray, IntArray
from noisebench.measure.accumulate.differences import Differences
from noisebench.measure.accumulate.sums import Range, Sums
from noisebench.measure.accumulate.tiles import Tiles
from noisebench.measure.bins import LEVEL_BINS, bin_mean, homes, level_bins
from noisebench.measure.guards.clipping import MOST_LOST, near_a_limit, variance_lost
from noisebench.measure.guards.likeness import smooth_changes
from noisebench.measure.guards.shake import calmest, without_shake

_TRUSTED_PIXELS = 1000  # A level with fewer leans on the scatter of the others.
_RARE = 5.2  # Standard deviations that a normal variable exceeds once in ten million.


@dataclass(frozen=True, eq=False)
class Pixels:
    """The measured pixels of one view. Arrays are (channel, pixel) unless they say otherwise."""

    sums: Sums
    differences: Differences
    patches: IntArray
    """(pixel): its patch."""
    level: FloatArray
    key: FloatArray
    """The level by which to group the pixel. It is free of the pixel's own noise."""
    variance: FloatArray
    clipped: FloatArray
    """Share of its samples at a limit."""
    sound: BoolArray
    """It is neither defective nor disturbed."""
    usable: BoolArray
    """It is sound, at a level that does not clip, and flat enough."""
    hot: BoolArray
    weight: FloatArray
    """One over the squared relative error that a pixel's variance counts for."""
    least_slope: float
    """Squared slope over noise variance in the flattest tiles, per pixel²."""
    restless: float
    """Share of the tiles in which something moves."""


def screen(
    sums: Sums, differences: Differences, tiles: Tiles, ignored: BoolArray, levels: Range
) -> Pixels:
    """Judge each pixel of `sums`. `ignored` tiles are known to be disturbed."""
    shape, step = sums.levels.shape, levels.step
    level = (sums.levels / sums.frames).astype(np.float32)
    variance = (sums.squares / sums.divisor).astype(np.float32)
    clipped = (sums.low + sums.high) / sums.frames
    local = np.sqrt(variance).mean(axis=(2, 3), keepdims=True) ** 2 * (1 + 0.55 / sums.freedom)
    level_error = np.sqrt(local / (sums.freedom + 1))

    around, lowest, highest = _neighbors(level)
    key = np.where(_is_detail(level, around, lowest, highest, local, level_error), level, around)
    margin = 3 * (highest - lowest) + 6 * level_error + step
    spike = (level > highest + margin) | (level < lowest - margin)
    # The range of the neighbors, less what noise puts there, shows thin lines as well as slopes.
    roughness = np.square(np.maximum(highest - lowest - 4 * level_error, 0))
    likeness, unlike_noise = smooth_changes(sums.squares, sums.products, sums.freedom)
    inner = np.pad(np.ones((shape[-1] - 2,) * 2, bool), 1)  # Mirrored neighbors prove no spike.
    unlike_noise &= not (levels.is_lossy or (sums.bench * (1 / sums.frames)).shows_blocks)
    watched = ~(ignored | unlike_noise)[:, None, None]
    frozen = _frozen(variance, sums.freedom, step) & (not levels.is_lossy)

    # Near white, a flat area of one color may be whole although another at its level clips.
    unclipped = variance_lost(clipped.mean(axis=(2, 3), keepdims=True), local, step) < MOST_LOST / 2
    unclipped = unclipped & (key > levels.white / 2)
    unclipped &= np.square(key - key.mean(axis=(2, 3), keepdims=True)) < local

    hot, usable = np.zeros((2, *shape), bool)
    weight = np.zeros(shape)
    slope = _slope(level, 2) ** 2 + _slope(level, 3) ** 2 - level_error**2
    for c in range(shape[0]):
        fair = watched & ~spike[c]
        if not fair.any():
            continue
        bins = level_bins(key[c], key[c][fair].min(), key[c][fair].max())
        typical = bin_mean(np.sqrt(variance[c]), bins, fair & ~frozen[c]) ** 2
        whole = variance_lost(bin_mean(clipped[c], bins, fair), typical, step) <= MOST_LOST
        whole &= whole[homes(bins, fair, level[c], variance[c] / sums.frames)]
        clean = whole[bins] | unclipped[c]
        if memory := sums.bench.frames / sums.frames:
            clean &= ~near_a_limit(key[c], typical[bins], memory, levels.white)
        typical = np.maximum(_without_peaks(typical), step**2 / 4 + 1e-30)[bins]
        ratio = variance[c] / typical / (1 + 0.55 / sums.freedom)
        candidate = fair & clean & ~frozen[c]
        flat = roughness[c] < 9 * typical
        calm = flat | (sums.bench.shake == 0)  # A shaking edge is no defect of the sensor.
        far_out = ratio > _far_out(ratio[candidate & calm], sums.freedom)
        hot[c] = watched & ((spike[c] & inner) | (far_out & clean & calm))
        candidate &= ~far_out
        if (
            sums.bench.neighbors / sums.frames > 0.1
            and (candidate & flat).sum() > candidate.sum() / 3
        ):
            candidate &= flat  # Demosaicing, sharpening and denoising all treat edges differently.
        steepness = np.maximum(slope[c], 0) + roughness[c] / 100
        if shake := sums.bench.shake / sums.frames:
            nearby = _neighbors((steepness + roughness[c] / 9)[None])[2][0]
            candidate = calmest(shake * nearby / typical, variance[c], level[c], bins, candidate)
        usable[c], variance[c] = without_shake(
            variance[c], steepness, level[c], bins, candidate, sums.bench.shake > 0
        )
        row_share = np.minimum(sums.bench.row_noise / sums.frames / typical, 1)
        shared = 2 / sums.freedom * row_share**2 * _row_mates(bins, tiles.bands)
        weight[c] = 1 / (_scatter(variance[c], bins, usable[c], sums.freedom) + shared)

    sound = watched & ~hot & ~spike & ~(frozen & (clipped == 0))
    least_slope = float(np.quantile(slope.mean(axis=(2, 3), keepdims=True) / (local + 1e-18), 0.1))
    restless = float((ignored | (unlike_noise & (likeness > 0.7) & (sums.bench.shake == 0))).mean())
    by_pixel = shape[0], -1
    return Pixels(
        sums, differences, tiles.patches.ravel(), level.reshape(by_pixel), key.reshape(by_pixel),
        variance.reshape(by_pixel), clipped.reshape(by_pixel), sound.reshape(by_pixel),
        usable.reshape(by_pixel), hot.reshape(by_pixel), weight.reshape(by_pixel),
        least_slope, restless,
    )  # fmt: skip


def _is_detail(
    level: FloatArray,
    around: FloatArray,
    lowest: FloatArray,
    highest: FloatArray,
    variance: FloatArray,
    error: FloatArray,
) -> BoolArray:
    """Whether the scene sets a pixel apart from its neighbors, rather than the pixel itself.

    Noisy, offset and blinking pixels must not gather at levels of their own, where they would
    pass for typical.
    """
    apart = np.abs(level - around)
    pattern = 1.25 * np.quantile(apart.mean(axis=(2, 3), keepdims=True), 0.25, 1, keepdims=True)
    usual = np.maximum(error, np.minimum(pattern, np.sqrt(variance)))
    alone = ((level > highest) | (level < lowest)) & (apart > 0.8 * (highest - lowest))
    return np.asarray((apart > 4.3 * usual) & ~alone)


def _slope(level: FloatArray, axis: int) -> FloatArray:
    """Never from the pixel itself, even at a tile's border: a noisy one would seem steep."""
    lines = level.swapaxes(0, axis)
    slope = np.gradient(lines, axis=0)
    slope[0], slope[-1] = lines[2] - lines[1], lines[-2] - lines[-3]
    return np.asarray(slope.swapaxes(0, axis))


def _neighbors(values: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Mean, least and greatest of the eight pixels around each, mirrored at the tile's border."""
    padded = np.pad(values, ((0, 0), (0, 0), (1, 1), (1, 1)), mode="reflect")
    width = padded.shape[-1]
    line = np.pad(padded.ravel(), width + 1)  # Whole runs are much quicker than 16-pixel rows.
    offsets = [row * width + column for row in range(3) for column in range(3)]
    ring = np.stack([line[offset:][: padded.size] for offset in offsets if offset != width + 1])
    mean, least, greatest = (
        result.reshape(padded.shape)[:, :, 1:-1, 1:-1].copy()
        for result in (ring.mean(axis=0), ring.min(axis=0), ring.max(axis=0))
    )
    return mean, least, greatest


def _frozen(variance: FloatArray, freedom: float, step: float) -> BoolArray:
    """Pixels that never change although the camera's noise spans codes: dead, masked or drawn."""
    still = variance <= 1e-4 * (step**2 or float(variance.mean()) / 100) / freedom
    if not still.any() or variance[~still].sum() < 0.6 * step**2 * (~still).sum():
        return np.zeros_like(still)
    lively = np.median(variance, axis=(2, 3), keepdims=True) > step**2
    in_runs = still.reshape(*still.shape[:3], -1, 4).all(axis=4).repeat(4, axis=3)
    wide = in_runs.mean(axis=(2, 3), keepdims=True) > 0.2
    return np.asarray((in_runs & wide) | (still & lively & (freedom >= 7)))


def _without_peaks(typical: FloatArray) -> FloatArray:
    """A bin that holds only blinking pixels must not pass for typical."""
    filled = np.flatnonzero(typical)
    result = typical.copy()
    if len(filled) >= 5:
        windows = np.lib.stride_tricks.sliding_window_view(typical[filled], 5)
        middle = np.pad(np.sort(windows)[:, 2], 2, mode="edge")
        result[filled] = np.minimum(typical[filled], 3 * middle)
    return result


def _chi_square(deviations: float, freedom: float) -> float:
    """The quantile of χ²/freedom that lies `deviations` out (Wilson and Hilferty)."""
    return float((1 - 2 / (9 * freedom) + deviations * np.sqrt(2 / (9 * freedom))) ** 3)


def _far_out(ratios: FloatArray, freedom: float) -> float:
    """The ratio to the typical variance from which a pixel is defective.

    A healthy sCMOS sensor has many pixels of several times the typical variance, so the limit
    follows the sensor's own tail.
    """
    tail = float(np.quantile(ratios, 0.99)) / _chi_square(2.326, freedom) if ratios.size else 1.0
    return max(_chi_square(_RARE, freedom), 2.5) * float(np.clip(tail**3, 1.3, 10))


def _row_mates(bins: IntArray, bands: IntArray) -> IntArray:
    """How many pixels share each one's bin and image row, and with that their row noise."""
    side = bins.shape[-1]
    groups = bins + (bands[:, None] * side + np.arange(side))[..., None] * LEVEL_BINS
    return np.asarray(np.bincount(groups.ravel())[groups])


def _scatter(variance: FloatArray, bins: IntArray, use: BoolArray, freedom: float) -> FloatArray:
    """A pixel's squared relative error, from 4×4 groups, which show heavy tails and alike pixels.

    Each level has its own: the pixels of an sCMOS sensor differ only in the dark.
    """
    scatter = (variance / (bin_mean(variance, bins, use)[bins] + 1e-30) - 1) * use
    tiles, side = len(use), use.shape[-1] // 4
    total, count, places = (
        np.einsum("nyaxb->nyx", values.reshape(tiles, side, 4, side, 4)).reshape(tiles, -1)
        for values in (scatter, use.astype(float), bins * use)
    )
    share = count / np.maximum(count.sum(axis=1, keepdims=True), 1)
    places = np.rint(places / np.maximum(count, 1)).astype(np.intp).ravel()
    spread, pixels = (
        np.bincount(places, values.ravel(), LEVEL_BINS)
        for values in (np.square(total - share * total.sum(1, keepdims=True)), count * (1 - share))
    )
    known = pixels > _TRUSTED_PIXELS / 4
    usual = np.median(spread[known] / pixels[known]) if known.any() else 0
    spread = (spread + _TRUSTED_PIXELS * usual) / (pixels + _TRUSTED_PIXELS)
    return np.asarray(np.maximum(spread, 2 / freedom)[bins])
