"""The default denoiser: stabilize the variance, shrink, then compensate what noise is left."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from noisebench.image.arrays import FloatArray, Image
from noisebench.image.channels import Bayer, planes
from noisebench.model.profile import Profile
from noisebench.tone.compensation import Posterior
from noisebench.tone.curves import ToneCurve, tabulate
from noisebench.tone.denoise.dct import shrink
from noisebench.tone.denoise.spectrum import noise_spectra, opponents
from noisebench.tone.denoise.tiles import Tile, on_all_cores, split, surround
from noisebench.tone.likelihood import Likelihood
from noisebench.tone.prior import estimate_prior
from noisebench.tone.quality import full_scale
from noisebench.tone.scale import Scale
from noisebench.tone.scene import color_factors, gray_likelihoods

_FLOAT = np.dtype(np.float32)
_SIDE, _MARGIN = 400, 24
"""Of a tile, in pixels of one channel."""
_SAMPLED_TILES = 16
"""Tiles whose histogram gives the prior. They cover a 1080p frame whole."""

_CODES = 50
"""Steps per σ in the tables of the shadows."""
_SHADOWS = Scale(black=_CODES, white=13 * _CODES, step=1)
"""From 1 σ below black to 12 σ above. Higher up, the noise that is left makes no bias."""
_RESIDUALS = 0.04 * 2.0 ** np.arange(5)
"""Sizes of the noise that is left, in σ, that have a table each."""


class _Stabilizer:
    """One channel's levels in units of σ, counted from the mean reading of black."""

    def __init__(self, likelihood: Likelihood, variance: FloatArray, scale: Scale, gain: float):
        levels = scale.levels
        # With 3/8 of a photon added, this is Anscombe's transform wherever the line holds.
        sigma = np.sqrt((variance[:-1] + variance[1:]) / 2 + 3 / 8 * gain**2)
        forward = np.r_[0, np.cumsum(np.diff(levels) / sigma)]

        # A denoiser finds the mean reading, which clipping and the transform have both moved.
        readings = np.interp(likelihood.centers, levels, forward)
        bias, spread = likelihood.moments(readings, about=forward[likelihood.entries])
        mean = np.maximum.accumulate(forward + np.interp(levels, likelihood.nodes, bias))
        black = np.interp(scale.black, levels, mean)
        self.forward, self._mean, self._x = forward - black, mean - black, scale.x
        self._variance = self._mean[likelihood.entries], np.clip(spread, 0.2, 1.5)
        self.output = Scale(0, max(float(self._mean[-1]), 1e-6), 0)

    def variance(self, mean: FloatArray) -> FloatArray:
        """Of a reading. It is under 1 where the noise clips."""
        return np.asarray(np.interp(mean, *self._variance), np.float32)

    def toned(self, curve: ToneCurve, mean: FloatArray) -> FloatArray:
        """The curve at the clean level that has this mean reading: the unbiased inverse."""
        return tabulate(curve, np.where(mean > 0, np.interp(mean, self._mean, self._x), 0))


class _Estimate(NamedTuple):
    """A denoised tile, as `(channels, H, W)` arrays in σ."""

    mean: FloatArray
    residual: FloatArray


class Denoiser:
    def __init__(self, profile: Profile, scale: Scale, bayer: Bayer | None) -> None:
        self._profile, self._scale, self._bayer = profile, scale, bayer
        variances = profile.variance(profile.gray(scale.levels)).T
        self._channels = [
            _Stabilizer(likelihood, variance, scale, 0 if noise.curve else noise.slope)
            for likelihood, variance, noise in zip(
                gray_likelihoods(profile, scale), variances, profile.noise, strict=True
            )
        ]
        self._forward = np.array([channel.forward for channel in self._channels])
        self._mix, self._spectra = opponents(len(self._channels)), noise_spectra(profile)
        self._cell = 2 if bayer else 1

    def map(
        self, image: Image, curve: ToneCurve, compensation: str, dtype: np.dtype[np.generic]
    ) -> Image:
        """`image`, denoised and tone-mapped. A mosaic stays one."""
        tiles = split(image, _SIDE * self._cell)
        by_level = sorted(
            tiles, key=lambda tile: np.nan_to_num(image[tile][::7, ::7]).mean(dtype=float)
        )
        sampled = by_level[:: -(-len(tiles) // _SAMPLED_TILES)]
        estimates = on_all_cores(lambda tile: self._estimate(image, tile), sampled)
        plain = [channel.toned(curve, channel.output.levels) for channel in self._channels]
        shadows = [
            _shadow_tables(
                [estimate.mean[index] for estimate in estimates],
                channel.toned(curve, _SHADOWS.levels / _CODES - 1),
                compensation,
            )
            for index, channel in enumerate(self._channels)
        ]
        result = np.empty(image.shape, dtype)

        def finish(tile: Tile) -> None:
            done = tile in sampled
            estimate = estimates[sampled.index(tile)] if done else self._estimate(image, tile)
            for index, out in enumerate(planes(result[tile], self._bayer)):
                mean, residual = (part[index, : len(out), : out.shape[1]] for part in estimate)
                toned = self._channels[index].output.look_up(mean, None, plain[index][None], _FLOAT)
                size = np.log2(residual / np.float32(_RESIDUALS[0]))
                code = np.clip(mean + 1, 0, 13) * _CODES
                shadow = cv2.remap(
                    shadows[index], code, size, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
                )
                toned += np.clip((9 - mean) / 2, 0, 1) * (shadow - toned)
                out[:] = np.clip(toned, 0, 1) * full_scale(dtype) + (
                    0.5 if dtype.kind == "u" else 0
                )

        on_all_cores(finish, tiles)
        return result

    def _estimate(self, image: Image, tile: Tile) -> _Estimate:
        padded, inner = surround(image, tile, _MARGIN * self._cell)
        noisy = np.array(
            planes(self._scale.look_up(padded, self._bayer, self._forward, _FLOAT), self._bayer)
        )
        variance = self._variance(noisy, padded)
        # Clipped noise is skewed, so the thresholds fall by less than its variance does.
        noise = _mixed(self._mix**2, np.where(variance < 1, variance ** P["vp"], variance))
        mean, passed = zip(
            *map(shrink, _mixed(self._mix, noisy), noise, self._spectra), strict=True
        )
        rows, columns = (slice(_MARGIN, -(-span.stop // self._cell)) for span in inner)
        gains = _mixed(self._mix.T**2, np.array(passed)[:, rows, columns])
        # Fitted to simulations: overlapping patches and coarser scales average much of it away.
        residual = P["k"] / 8 * gains ** P["rp"] * np.sqrt(variance[:, rows, columns])
        return _Estimate(_mixed(self._mix.T, np.array(mean)[:, rows, columns]), residual)

    def _variance(self, noisy: FloatArray, padded: Image) -> FloatArray:
        """Of each stabilized pixel, going by the mean of those around it."""

        def local_mean(plane: Image) -> FloatArray:
            quarter = cv2.resize(plane, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
            return np.asarray(cv2.GaussianBlur(quarter, (3, 3), 0.6))

        variance = np.array(
            [c.variance(local_mean(z)) for c, z in zip(self._channels, noisy, strict=True)]
        )
        if self._profile.depends_on_color:
            colors = np.dstack([local_mean(plane) for plane in planes(padded, self._bayer)])
            variance *= np.moveaxis(color_factors(self._profile, colors), 2, 0)
        return np.array([cv2.resize(plane, None, fx=4, fy=4) for plane in variance])


P = dict(vp=0.6, k=0.55, rp=0.7)


def _mixed(matrix: FloatArray, channels: FloatArray) -> FloatArray:
    return np.asarray(np.einsum("oi,iyx->oyx", matrix, channels))


def _shadow_tables(means: list[FloatArray], plain: FloatArray, compensation: str) -> FloatArray:
    """The paper's compensation once more, for each size of the noise that denoising left.

    A tenth of a level above black is still a visible gray after a steep curve.
    """
    counts = sum(
        np.bincount(
            ((mean[mean < 12] + 1).clip(0) * _CODES + 0.5).astype(np.intp), None, len(plain)
        )
        for mean in means
    )
    tables = []
    for likelihood in _residual_likelihoods():
        prior = estimate_prior(likelihood, likelihood.by_cell(np.asarray(counts, np.float64)))
        tables.append(Posterior(likelihood, prior, plain).table(compensation))
    return np.array(tables, np.float32)


@cache
def _residual_likelihoods() -> list[Likelihood]:
    flat = np.ones(len(_SHADOWS.levels))
    return [Likelihood(_SHADOWS, flat * (size * _CODES) ** 2) for size in _RESIDUALS]
