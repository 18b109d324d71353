"""The default denoiser: stabilize the variance, shrink, then compensate what noise is left."""

from typing import NamedTuple

import cv2
import numpy as np

from noisebench.image.arrays import FloatArray, Image
from noisebench.image.channels import Bayer, planes
from noisebench.model.profile import Profile
from noisebench.tone.curves import ToneCurve
from noisebench.tone.denoise.dct import shrink
from noisebench.tone.denoise.finish import Finish
from noisebench.tone.denoise.spectrum import noise_spectra, opponents
from noisebench.tone.denoise.stabilizer import Stabilizer
from noisebench.tone.denoise.tiles import Tile, on_all_cores, split, surround
from noisebench.tone.output import stored
from noisebench.tone.scale import Scale
from noisebench.tone.scene import color_factors

_SIDE, _MARGIN = 400, 24
"""Of a tile, in pixels of one channel."""
_SAMPLES = 7_500_000
"""Values denoised ahead of the rest, to give the prior. They cover a 1080p RGB frame whole."""


class _Estimate(NamedTuple):
    """A denoised tile, as `(channels, H, W)` arrays of stabilized levels."""

    mean: FloatArray
    residual: FloatArray
    """Standard deviation of the noise that is left."""


class Denoiser:
    def __init__(self, profile: Profile, scale: Scale, bayer: Bayer | None) -> None:
        self._profile, self._scale, self._bayer = profile, scale, bayer
        self._channels = [Stabilizer(profile, scale, index) for index in range(len(profile.noise))]
        self._forward = np.array([channel.forward for channel in self._channels])
        self._mix, self._spectra = opponents(len(self._channels)), noise_spectra(profile)
        self._cell = 2 if bayer else 1

    def map(
        self, image: Image, curve: ToneCurve, compensation: str, dtype: np.dtype[np.generic]
    ) -> Image:
        """`image`, denoised and tone-mapped. A mosaic stays one."""
        tiles = split(image, _SIDE * self._cell)
        # An even choice from the darkest tile up stands for the whole image.
        tiles.sort(key=lambda tile: np.median(np.nan_to_num(image[tile][::15, ::15], posinf=0)))
        sampled = tiles[:: -(-image.size // _SAMPLES)]
        estimates = on_all_cores(lambda tile: self._estimate(image, tile), sampled)
        finishes = [
            Finish(channel, curve, compensation, (estimate.mean[index] for estimate in estimates))
            for index, channel in enumerate(self._channels)
        ]
        result = np.empty(image.shape, dtype)

        def fill(tile: Tile) -> None:
            done = tile in sampled
            estimate = estimates[sampled.index(tile)] if done else self._estimate(image, tile)
            outputs = planes(result[tile], self._bayer)
            for out, finish, mean, residual in zip(outputs, finishes, *estimate, strict=True):
                out[:] = stored(finish(mean, residual)[: len(out), : out.shape[1]], dtype)

        on_all_cores(fill, tiles)
        return result

    def _estimate(self, image: Image, tile: Tile) -> _Estimate:
        padded, inner = surround(image, tile, _MARGIN * self._cell)
        stabilized = self._scale.look_up(padded, self._bayer, self._forward, np.dtype(np.float32))
        noisy = np.array(planes(stabilized, self._bayer))
        variance = self._variance(noisy, padded)
        # Clipped noise is skewed, so the thresholds fall by less than its variance does.
        noise = _mixed(self._mix**2, np.maximum(variance, np.minimum(variance, 1) ** 0.6))
        results = np.array(list(map(shrink, _mixed(self._mix, noisy), noise, self._spectra)))

        rows, columns = (slice(_MARGIN, -(-span.stop // self._cell)) for span in inner)
        mean, passed = results[..., rows, columns].swapaxes(0, 1)
        # One patch would leave √passed / 8. Overlap and coarser scales average about half away.
        left = _mixed(self._mix.T**2, passed) ** 0.65 / 16
        return _Estimate(_mixed(self._mix.T, mean), left * np.sqrt(variance[:, rows, columns]))

    def _variance(self, noisy: FloatArray, padded: Image) -> FloatArray:
        """Of each stabilized pixel, going by the mean of those around it."""
        pairs = zip(self._channels, noisy, strict=True)
        variance = np.array([channel.variance(_local_mean(plane)) for channel, plane in pairs])
        if self._profile.depends_on_color:
            colors = np.dstack([_local_mean(plane) for plane in planes(padded, self._bayer)])
            variance *= np.moveaxis(color_factors(self._profile, colors), 2, 0)
        return np.array([cv2.resize(plane, None, fx=4, fy=4) for plane in variance])


def _local_mean(plane: Image) -> Image:
    """At a quarter of the size."""
    quarter = cv2.resize(plane, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(quarter, (3, 3), 0.6)


def _mixed(matrix: FloatArray, channels: FloatArray) -> FloatArray:
    return np.asarray(np.einsum("oi,iyx->oyx", matrix, channels))
