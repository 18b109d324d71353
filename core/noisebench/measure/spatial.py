"""Noise between the pixels of one frame, as the edge detectors will meet it."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from noisebench.chart.layout import Chart
from noisebench.edges.pixel import PixelScore
from noisebench.image.arrays import BoolArray, FloatArray, Image
from noisebench.image.channels import planes
from noisebench.measure.flat_tiles import SCENE_SIDE, difference_variance, flat_tiles, unclipped
from noisebench.measure.pooling import measure_pooling
from noisebench.model.profile import Profile
from noisebench.model.spatial import DISPARITIES, Quantile, SpatialChannel, SpatialNoise

_RATES = 0.1, 0.03, 0.01, 0.003, 0.001, 0.0003, 0.0001
_LEAST_EVENTS = 50
_DEFECT = 12.0  # Standard deviations. A hot pixel is a real difference, not the noise's tail.


def measure_spatial(
    frames: Sequence[Image], profile: Profile, chart: Chart | None
) -> SpatialNoise | None:
    """From two or more aligned `frames` of the run that gave `profile`.

    None if the frames are too small, or too little of them is unclipped.
    """
    if min(frames[0].shape[:2]) < SCENE_SIDE * (2 if profile.bayer else 1):
        return None
    tiles = flat_tiles(frames, profile, chart)
    usable = unclipped(tiles, profile)
    if not usable.any(axis=1).all():
        return None
    levels = tiles.mean(axis=(0, 3, 4), dtype=float)
    temporal = profile.variance(levels.T).T
    spatial = difference_variance(tiles, 2).mean(axis=0) / 2
    changing = difference_variance(tiles - tiles.mean(axis=0), 2).sum(axis=0) / (len(tiles) - 1) / 2
    signal = np.maximum(levels - (profile.black_level or 0), 0)
    channels = tuple(
        _fit_channel(*(each[index, rows] for each in (signal, temporal, changing, spatial)))
        for index, rows in enumerate(usable)
    )
    noise = SpatialNoise(ratios=_ratios(tiles, temporal, usable), channels=channels)
    # A clipped channel marks nothing, which would lower the quantiles for all other colors.
    whole = usable.sum(axis=0) == usable.sum(axis=0).max()
    return noise.replace(
        tail=_tail(tiles[:, :, whole], profile.replace(spatial=noise)),
        pooling=measure_pooling(frames, profile, noise),
    )


def _ratios(
    tiles: FloatArray, temporal: FloatArray, usable: BoolArray
) -> tuple[tuple[float, ...], ...]:
    """Eq. 11-12 in one frame over eq. 9-10: 1 at every disparity if the noise is ergodic."""
    mus = np.stack([difference_variance(tiles[0], each) / 2 for each in DISPARITIES], axis=-1)
    ratios = np.maximum(mus, 0) / temporal[..., None]
    return tuple(
        tuple(channel[rows].mean(axis=0).round(4))
        for channel, rows in zip(ratios, usable, strict=True)
    )


def _fit_channel(
    signal: FloatArray, temporal: FloatArray, changing: FloatArray, spatial: FloatArray
) -> SpatialChannel:
    """Split the tiles' `spatial` variance into the part that is `changing` and a fixed pattern."""
    share = float(np.clip(np.median(changing / temporal), 1e-3, 1e3))
    terms = np.stack([signal**2, np.ones_like(signal)], axis=1)
    expected = share * temporal
    fixed, weights, pattern = spatial - changing, np.ones_like(signal), np.zeros(2)
    for _ in range(6):
        scale = weights / (expected + terms @ pattern)
        pattern = _fit_nonnegative(terms * scale[:, None], fixed * scale)
        # Dust and print flaws make a few tiles rough.
        misfit = np.abs(fixed - terms @ pattern) / (expected + terms @ pattern)
        weights = 1 / np.hypot(1, misfit / (3 * np.median(misfit) + 1e-6))
    return SpatialChannel(temporal=share, prnu=min(pattern[0] ** 0.5, 1), offset=pattern[1])


def _fit_nonnegative(terms: FloatArray, target: FloatArray) -> FloatArray:
    """Least squares with no negative factor, by trying each subset of the few terms."""
    count = terms.shape[1]
    fits = [np.zeros(count)]
    for subset in (each for n in range(count) for each in combinations(range(count), n + 1)):
        fits.append(np.zeros(count))
        fits[-1][list(subset)] = np.linalg.lstsq(terms[:, subset], target)[0].clip(0)
    return min(fits, key=lambda fit: float(np.sum((terms @ fit - target) ** 2)))


def _tail(tiles: FloatArray, profile: Profile) -> tuple[Quantile, ...]:
    """Quantiles of the detector's own score, as far out as there are events to count."""
    side, cell = tiles.shape[-1], 2 if profile.bayer else 1
    # One image of all tiles side by side; the seams between them are left out below.
    channels = tiles.transpose(1, 0, 3, 2, 4).reshape(len(profile.channels), len(tiles) * side, -1)
    shape = [length * cell for length in channels.shape[1:]] + ([3] if len(channels) == 3 else [])
    sheet = np.empty(shape, np.float32)
    for plane, channel in zip(planes(sheet, profile.bayer), channels, strict=True):
        plane[:] = channel
    scores = np.abs(PixelScore(sheet, profile, profile.bayer, profile.white_level).scores)
    scores = scores.reshape(len(tiles), side * cell, -1, side * cell)[:, cell:-cell, :, cell:-cell]
    ranked = np.sort(scores[scores < _DEFECT])[::-1]
    counted = [rate for rate in _RATES if rate * len(ranked) >= _LEAST_EVENTS]
    points = [(rate, float(ranked[int(rate * len(ranked))])) for rate in counted]
    return tuple(Quantile(rate=rate, score=score) for rate, score in points if score > 0)
