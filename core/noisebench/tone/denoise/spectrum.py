"""The noise in each DCT coefficient, for cameras whose pixels and channels are correlated."""

import numpy as np

from noisebench.image.arrays import FloatArray
from noisebench.model.profile import Profile
from noisebench.tone.denoise.dct import BASIS, SCALES, SIZE

_FAINT = 0.03
"""A correlation that is lost in the error of its measurement."""


def opponents(channels: int) -> FloatArray:
    """Orthonormal rows that turn channels into one brightness and the color differences."""
    rows = {
        1: [[1]],
        3: [[1, 1, 1], [1, 0, -1], [1, -2, 1]],
        4: [[1, 1, 1, 1], [1, 0, 0, -1], [1, -1, -1, 1], [0, 1, -1, 0]],
    }[channels]
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True), np.float32)


def noise_spectra(profile: Profile) -> FloatArray:
    """`(opponents, scales, 8, 8)` variances of the coefficients, for pixels of variance 1."""
    channels = range(len(profile.noise))
    mix = opponents(len(channels))
    spectra = []
    for scale in range(SCALES):
        sigma = np.sqrt([_spectrum(_autocorrelation(profile, each), scale) for each in channels])
        between = _between_channels(profile, scale)
        spectra.append(np.einsum("oi,oj,ij,iuv,juv->ouv", mix, mix, between, sigma, sigma))
    return np.asarray(np.maximum(np.stack(spectra, axis=1), 1e-4), np.float32)


def _autocorrelation(profile: Profile, channel: int) -> FloatArray:
    """At distances 0, 1, 2 and on, down to 0."""
    if profile.spatial and profile.spatial.ratios:
        measured = 1 - np.array(profile.spatial.ratios[channel])
    else:
        neighbors = max(profile.correlation.neighbors, 0) if profile.correlation else 0
        measured = neighbors ** (np.arange(1.0, 5) ** 2)  # As a Gaussian blur would leave it.
    falling = np.minimum.accumulate(np.r_[1, measured, 0])
    return np.where(falling > _FAINT, falling, 0)


def _spectrum(autocorrelation: FloatArray, scale: int) -> FloatArray:
    """Of noise that is alike in all directions, after `scale` halvings by 2×2 means."""
    factor = 2**scale
    filters = np.repeat(BASIS, factor, axis=1) / factor
    overlaps = np.array([np.correlate(taps, taps, "full") for taps in filters])
    lags = np.arange(1 - SIZE * factor, SIZE * factor)
    distances = np.hypot(lags[:, None], lags)
    plane = np.interp(distances, np.arange(len(autocorrelation)), autocorrelation)
    return np.asarray(np.maximum(overlaps @ plane @ overlaps.T, 0.05 / factor**2))


def _between_channels(profile: Profile, scale: int) -> FloatArray:
    """Correlation matrix. In processed images, color noise is coarser than brightness noise."""
    pairs = profile.correlation.channels if profile.correlation else ()
    if profile.spatial and (pooling := profile.spatial.pooling):
        pairs = pooling[min(scale, len(pooling) - 1)].correlations
    matrix = np.eye(len(profile.noise))
    if len(pairs) == len(matrix) == 3:
        matrix[np.triu_indices(3, 1)] = matrix[np.tril_indices(3, -1)] = pairs
    return matrix
