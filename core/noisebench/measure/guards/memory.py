"""Temporal denoising: noise that one frame hands on to the next."""

import numpy as np

from noisebench.image.arrays import FloatArray, Image, IntArray

LEAST_CORRELATION = 0.05
"""Between consecutive frames. Less than this is left alone."""

_WEIGHTS = np.arange(0.05, 0.955, 0.0125)
_WINDOWS = np.arange(2, 13)


def frame_correlation(noise: FloatArray, basis: FloatArray, times: IntArray) -> FloatArray:
    """The correlation matrix of the frames taken at `times`, from `noise`, (frame, pixel).

    The variance of a difference rises with the lag and then levels off at twice the pixel's
    variance. The rise is fitted as that of a recursive or a moving average, plus fresh noise.
    """
    independent = np.eye(len(times))
    size, pixels = basis.shape[1], noise.shape[1]
    if size < 2:
        return independent
    inside = basis.T @ noise
    observed = (inside @ inside.T).astype(float).ravel()
    lags = np.abs(times[:, None] - times)
    fresh = np.eye(size).ravel()
    mean = observed @ fresh / size
    # Most cameras have no memory, which the consecutive frames show at once.
    consecutive = (basis.T @ (lags == 1) @ basis).ravel()
    if (observed - mean * fresh) @ consecutive <= 0.01 * mean * (consecutive @ consecutive):
        return independent

    recursive = _WEIGHTS[:, None, None] ** lags
    moving = np.maximum(1 - lags / _WINDOWS[size // 2 >= _WINDOWS, None, None], 0)
    shapes = np.concatenate([recursive, moving])

    smooth = (basis.T @ shapes @ basis).reshape(len(shapes), -1)
    excess = smooth - np.outer(smooth @ fresh / size, fresh)
    norm = np.square(excess).sum(axis=1) + 1e-12
    # The smoothed part's variance, up to where it would leave no room for the fresh part.
    amount = np.clip(excess @ observed / norm, 0, mean * size / (smooth @ fresh))
    gain = amount * (2 * excess @ observed - amount * norm)
    gain[smooth @ fresh < size / 3] = 0  # These frames cannot vouch for so long a memory.
    best = int(np.argmax(gain))
    share = amount[best] / (amount[best] + mean - amount[best] * smooth[best] @ fresh / size)
    correlation = share * shapes[best] + (1 - share) * independent
    significant = gain[best] / mean**2 * pixels > 150  # 25 for white noise; neighbors may be alike.
    strong = correlation[lags == 1].max(initial=0) >= LEAST_CORRELATION
    return np.asarray(correlation) if significant and strong else independent


def settling_frames(stack: Image, memory: float) -> int:
    """How many frames of `stack` to skip because the denoiser had little to average them with."""
    # Differences between neighbors as well as frames hold no change of the light.
    changes = np.diff(np.diff(stack[..., ::2, :].astype(np.float32), axis=0))
    power = np.abs(changes).reshape(len(changes), -1).mean(axis=1) ** 2
    late = power[len(power) // 2 :]
    if power[0] < 1.1 * np.median(late) + 3 * late.std():
        return 0
    # The excess variance starts at 2m / (1 - m), and falls by m² a frame. Wait until it is 1%.
    return int(np.ceil(np.log(0.005 * (1 - memory) / memory) / (2 * np.log(memory))))
