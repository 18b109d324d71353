"""How alike the noise of nearby pixels is, from the flat tiles of a processed image."""

from itertools import combinations

import numpy as np

from noisebench.image.arrays import FloatArray
from noisebench.measure.flat_tiles import difference_variance
from noisebench.model.noise import ChannelNoise, Correlation
from noisebench.model.profile import Profile
from noisebench.model.spatial import DISPARITIES, Pooling, Quantile, SpatialChannel, SpatialNoise

MAX_TILES = 120
_GRADIENT_SIGMAS = (1.0, 1.8)
"""Pixels. Like the two finest scales of the `contour` method; a tile has no room for coarser."""
_MAX_CORRELATION = 0.98
_FAR = 4
"""Pixels. Further apart, the flattest areas' own texture outweighs what is gained."""
_MAX_BOOST = 2.0
_RATES = (0.1, 0.03, 0.01, 0.003)
_LEAST_EVENTS = 50


def with_neighbors(profile: Profile, tiles: FloatArray) -> Profile:
    """`profile` with the correlations in flat `tiles`, `(channels, tiles, side, side)`."""
    levels = tiles.mean(axis=(2, 3), dtype=np.float64)
    sigma = np.sqrt(profile.variance(levels.T).T)
    noise = ((tiles - levels[..., None, None]) / sigma[..., None, None]).astype(np.float32)
    ratios = np.stack([difference_variance(noise, each) / 2 for each in DISPARITIES], axis=-1)
    roughness = ratios.mean(axis=(0, 2))
    calm = roughness <= 2 * np.median(roughness)
    ratios, noise = ratios[:, calm].mean(axis=1, dtype=np.float64).clip(1e-3, 1e3), noise[:, calm]
    # Where the noise is still alike at the spacing it was measured at, that read too low.
    far = ratios[:, _FAR - 1]
    boost = far.clip(1, _MAX_BOOST)
    # Less than the profile is left only where a codec wiped the noise out, and that is no safer.
    unit = np.minimum(far, boost)
    ratios, noise = ratios / unit[:, None], noise / np.sqrt(unit)[:, None, None, None]
    spatial = SpatialNoise(
        ratios=ratios.round(4).tolist(),
        channels=tuple(SpatialChannel(temporal=ratio) for ratio in ratios[:, 1].clip(0.5)),
        pooling=tuple(_pooling(_gradients(noise, sigma)) for sigma in _GRADIENT_SIGMAS),
    )
    spatial = spatial.replace(tail=_tail(noise, spatial))
    correlation = Correlation(
        neighbors=float(np.clip(1 - np.mean(ratios[:, 0] / ratios[:, _FAR - 1]), -1, 1)),
        channels=_pooling(noise[..., 3:] - noise[..., :-3]).correlations,
    )
    boosted = [_scaled(*each) for each in zip(profile.noise, boost, strict=True)]
    return profile.replace(noise=boosted, spatial=spatial, correlation=correlation)


def _scaled(channel: ChannelNoise, factor: float) -> ChannelNoise:
    curve = channel.curve
    return channel.replace(
        slope=factor * channel.slope,
        intercept=factor * channel.intercept,
        curve=curve and curve.replace(variances=[factor * each for each in curve.variances]),
        points=[
            point.replace(variance=factor * point.variance, error=factor * point.error)
            for point in channel.points
        ],
    )


def _tail(noise: FloatArray, spatial: SpatialNoise) -> list[Quantile]:
    """Of the largest central difference. Demosaicing leaves some pixels noisier than others."""
    across = np.abs(noise[..., 1:-1, 2:] - noise[..., 1:-1, :-2])
    down = np.abs(noise[..., 2:, 1:-1] - noise[..., :-2, 1:-1])
    deviation = np.sqrt([2 * channel.temporal for channel in spatial.channels])
    scores = (np.maximum(across, down) / deviation[:, None, None, None]).max(axis=0)
    rates = [rate for rate in _RATES if rate * scores.size >= _LEAST_EVENTS]
    quantiles = np.quantile(scores, 1 - np.array(rates))
    return [Quantile(rate=r, score=q) for r, q in zip(rates, quantiles, strict=True) if q > 0]


def _gradients(noise: FloatArray, sigma: float) -> FloatArray:
    """Derivatives of a Gaussian, of unit variance on independent pixels, without the shading."""
    side, reach = noise.shape[-1], int(np.ceil(2.5 * sigma))
    offsets = np.arange(side)[:, None] - np.arange(reach, side - reach)
    along = np.exp(-0.5 * (offsets / sigma) ** 2)
    across = offsets * along
    along, across = (each / np.linalg.norm(each, axis=0) for each in (along, across))
    both = np.concatenate([along.T @ noise @ across, across.T @ noise @ along], axis=1)
    return np.asarray(both - both.mean(axis=(2, 3), keepdims=True))


def _pooling(values: FloatArray) -> Pooling:
    covariance = np.atleast_2d(np.cov(values.reshape(len(values), -1)))
    gains = np.diag(covariance).clip(1e-3, 1e3)
    alike = _MAX_CORRELATION * covariance / np.sqrt(np.outer(gains, np.diag(covariance)) + 1e-6)
    pairs = combinations(range(len(values)), 2)
    return Pooling(gains=gains.tolist(), correlations=tuple(alike[pair] for pair in pairs))
