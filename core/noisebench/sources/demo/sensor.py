"""From light to levels: Poisson photons, read noise, gain and quantization."""

import math

import numpy as np

from noisebench.image.arrays import FloatArray, Image, IntArray
from noisebench.kernels import kernel

_POOL_SIZE = 2**21
_FEW_PHOTONS = 4.0


class Sensor:
    """Draws each row's noise from a random place in a pool: fresh draws are too slow for video."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        pool = rng.standard_normal(_POOL_SIZE, np.float32)
        self._pool = (pool - pool.mean()) / pool.std()

    def expose(
        self,
        light: FloatArray,
        electrons: FloatArray,
        *,
        gain: float,
        read_noise: float,
        black: int,
        white: int,
    ) -> Image:
        """One frame. `electrons` is, per row, the mean count where `light` is 1.

        `gain` is in DN per electron and `read_noise` in electrons.
        """
        rows = light.reshape(len(light), -1)
        starts = self._rng.integers(_POOL_SIZE - rows.shape[1], size=(len(rows), 2))
        frame = np.empty(rows.shape, np.uint8 if white < 256 else np.uint16)
        scalars = np.float32(gain), np.float32(read_noise), np.float32(black), np.float32(white)
        _expose(rows, electrons.astype(np.float32), self._pool, starts, *scalars, frame)
        return frame.reshape(light.shape)


@kernel
def _expose(
    light: FloatArray,
    electrons: FloatArray,
    pool: FloatArray,
    starts: IntArray,
    gain: np.float32,
    read_noise: np.float32,
    black: np.float32,
    white: np.float32,
    frame: Image,
) -> None:
    one, half, zero = np.float32(1), np.float32(0.5), np.float32(0)
    width = light.shape[1]
    counts = np.empty(width, np.float32)
    for y in range(len(light)):
        row, scale, levels = light[y], electrons[y], frame[y]
        shot, read = pool[starts[y, 0] :], pool[starts[y, 1] :]
        scarce = 0
        for x in range(width):
            # The Poisson quantile at the normal deviate z, by its Cornish-Fisher expansion.
            mean, z = row[x] * scale, shot[x]
            root = np.sqrt(mean)
            skew = (z * z - one) / np.float32(6) - z * (z * z + one + one) / (np.float32(72) * root)
            counts[x] = max(np.floor(mean + root * z + skew + half), zero)
            scarce += mean < _FEW_PHOTONS
        for x in range(width if scarce else 0):
            if row[x] * scale < _FEW_PHOTONS:
                counts[x] = _exact_quantile(row[x] * scale, shot[x])
        for x in range(width):
            level = gain * (counts[x] + read_noise * read[x]) + black + half
            levels[x] = np.int32(min(max(level, zero), white))


@kernel
def _exact_quantile(mean: float, z: float) -> int:
    """The expansion fails for few photons, but then the sum is short."""
    if mean <= 0:
        return 0
    remaining = 0.5 * math.erfc(-z / math.sqrt(2))
    count, mass = 0, math.exp(-float(mean))
    while remaining > mass > 0:
        remaining -= mass
        count += 1
        mass *= mean / count
    return count
