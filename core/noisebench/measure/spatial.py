"""Noise between the pixels of one frame, as the edge detectors will meet it."""

from collections.abc import Sequence

import numpy as np

from noisebench.chart.layout import Chart
from noisebench.edges.pixel import PixelScore
from noisebench.image.arrays import BoolArray, FloatArray, Image
from noisebench.image.channels import planes
from noisebench.measure.flat_tiles import SCENE_SIDE, difference_variance, flat_tiles, unclipped
from noisebench.measure.pooling import measure_pooling
from noisebench.model.profile import Profile
from noisebench.model.spatial import DISPARITIES, Quantile, SpatialChannel, SpatialNoise, Tilt

_RATES = 0.1, 0.03, 0.01, 0.003, 0.001, 0.0003, 0.0001
_LEAST_EVENTS = 50
_MOST_PRNU = 0.1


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
    _erase_defects(tiles, profile)
    if not usable.any(axis=1).all():
        return None
    levels = tiles.mean(axis=(0, 3, 4), dtype=float)
    temporal = profile.variance(levels.T).T
    spatial = difference_variance(tiles, 2).mean(axis=0) / 2
    changing = difference_variance(tiles - tiles.mean(axis=0), 2).sum(axis=0) / (len(tiles) - 1) / 2
    black = profile.black_level or 0
    signal, span = np.maximum(levels - black, 0), profile.white_level - black
    channels = tuple(
        _fit_channel(span, *(each[index, rows] for each in (signal, temporal, changing, spatial)))
        for index, rows in enumerate(usable)
    )
    noise = SpatialNoise(ratios=_ratios(tiles, temporal, usable), channels=channels)
    # A clipped channel marks nothing, which would lower the quantiles for all other colors.
    whole = usable.sum(axis=0) == usable.sum(axis=0).max()
    scores = _scores(tiles[:, :, whole], profile.replace(spatial=noise))
    brightness = levels[:, whole].mean(axis=0)
    if tilt := _tilt(scores, brightness):
        scores /= np.interp(brightness, tilt.levels, tilt.factors)[:, None]
    pooling = measure_pooling(frames, profile, noise, _stripes(tiles, spatial, usable))
    return noise.replace(tilt=tilt, tail=_tail(scores), pooling=pooling)


def _erase_defects(tiles: FloatArray, profile: Profile) -> None:
    """A hot pixel is a real difference. Taken for noise, it would blind the detector everywhere."""
    levels = tiles.mean(axis=(0, 3, 4))
    variances = profile.variance(levels.T).T + (0.03 * levels) ** 2
    levels, limits = levels[..., None, None], 10 * np.sqrt(variances)[..., None, None]
    np.copyto(tiles, levels, where=np.abs(tiles - levels) > limits.astype(np.float32))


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


def _stripes(tiles: FloatArray, spatial: FloatArray, usable: BoolArray) -> FloatArray:
    """Per channel, the share of the `spatial` variance that is fixed to whole columns or rows."""
    scene = tiles.mean(axis=0)
    columns, rows = (
        (line[..., 2:] - line[..., :-2]).var(axis=-1) / 2
        for line in (scene.mean(axis=-2), scene.mean(axis=-1))
    )
    # All other noise is alike both ways, and cancels.
    shares = (columns - rows) / np.maximum(spatial, 1e-20)
    return np.abs([np.median(each[kept]) for each, kept in zip(shares, usable, strict=True)])


def _fit_channel(
    span: float, signal: FloatArray, temporal: FloatArray, changing: FloatArray, spatial: FloatArray
) -> SpatialChannel:
    """Split the tiles' `spatial` variance into the part that is `changing` and a fixed pattern."""
    share = float(np.clip(np.median(changing / temporal), 1e-3, 1e3))
    terms = np.stack([signal**2, np.ones_like(signal)], axis=1)
    expected = share * temporal
    fixed, weights = spatial - changing, np.ones_like(signal)
    pattern: FloatArray = np.zeros(2)
    # Tiles of one level cannot tell the two patterns apart: gain rules the bright, offset the dark.
    likelier = 0 if np.median(signal) > 0.1 * span else 1
    for _ in range(6):
        scale = weights / (expected + terms @ pattern)
        pattern = _fit_pattern(terms * scale[:, None], fixed * scale, likelier)
        # Dust and print flaws make a few tiles rough.
        misfit = np.abs(fixed - terms @ pattern) / (expected + terms @ pattern)
        weights = 1 / np.hypot(1, misfit / (3 * np.median(misfit) + 1e-6))
    return SpatialChannel(temporal=share, prnu=pattern[0] ** 0.5, offset=pattern[1])


def _fit_pattern(terms: FloatArray, target: FloatArray, likelier: int) -> FloatArray:
    """PRNU² and offset by least squares: the simplest fit that is nearly as good as the best."""
    fits = np.zeros((4, 2))
    for fit, used in zip(fits[1:], ([likelier], [1 - likelier], [0, 1]), strict=True):
        fit[used] = np.linalg.lstsq(terms[:, used], target)[0]
    fits = fits.clip(0, (_MOST_PRNU**2, np.inf))
    costs = ((fits @ terms.T - target) ** 2).sum(axis=1)
    return np.asarray(fits[np.argmax(costs <= costs.min() * (1 + 6 / len(target)))])


def _scores(tiles: FloatArray, profile: Profile) -> FloatArray:
    """`(tiles, samples)` of the `pixel` method's own score."""
    # One image of all tiles side by side. Margins keep the levels of one out of the next.
    tiles = np.pad(tiles, [(0, 0)] * 3 + [(1, 1)] * 2, "reflect")
    side, cell = tiles.shape[-1], 2 if profile.bayer else 1
    channels = tiles.transpose(1, 0, 3, 2, 4).reshape(len(profile.channels), len(tiles) * side, -1)
    shape = [length * cell for length in channels.shape[1:]] + ([3] if len(channels) == 3 else [])
    sheet = np.empty(shape, np.float32)
    for plane, channel in zip(planes(sheet, profile.bayer), channels, strict=True):
        plane[:] = channel
    scores = np.abs(PixelScore(sheet, profile, profile.bayer, profile.white_level).scores)
    inner = slice(2 * cell, -2 * cell)
    scores = scores.reshape(len(tiles), side * cell, -1, side * cell)[:, inner, :, inner]
    return np.asarray(scores.transpose(2, 0, 1, 3).reshape(tiles.shape[2], -1))


def _tilt(scores: FloatArray, brightness: FloatArray) -> Tilt | None:
    """The trend of each tile's tail with its `brightness`, if there clearly is one."""
    tails = np.quantile(scores, 0.995, axis=1)
    if len(tails) < 8 or tails.min() <= 0 or np.ptp(brightness) < 0.1 * brightness.mean():
        return None
    (slope, _), covariance = np.polyfit(brightness, np.log(tails), 1, cov=True)
    if slope**2 <= 6 * covariance[0, 0]:
        return None
    slope -= 6 * covariance[0, 0] / slope  # Shrunk, so that it fades out where chance explains it.
    ends = np.array([brightness.min(), brightness.max()])
    return Tilt(levels=tuple(ends), factors=tuple(np.exp(slope * (ends - brightness.mean()))))


def _tail(scores: FloatArray) -> tuple[Quantile, ...]:
    """Quantiles, as far out as there are events to count."""
    ranked = np.sort(scores, axis=None)[::-1]
    counted = [rate for rate in _RATES if rate * len(ranked) >= _LEAST_EVENTS]
    points = [(rate, float(ranked[int(rate * len(ranked))])) for rate in counted]
    return tuple(Quantile(rate=rate, score=score) for rate, score in points if score > 0)
