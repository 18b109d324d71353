"""How much noise survives smoothing: demosaicing, denoising and stripes all leave more."""

from collections.abc import Sequence

import cv2
import numpy as np

from noisebench.edges.scales import SCALES, Scale
from noisebench.image.arrays import FloatArray, Image
from noisebench.measure.flat_tiles import cut, spread
from noisebench.model.profile import Profile
from noisebench.model.spatial import Pooling, SpatialNoise

_SIDE, _CROPS = 128, 8
_LEAST_SAMPLES = 200


def measure_pooling(
    frames: Sequence[Image], profile: Profile, noise: SpatialNoise, stripes: FloatArray
) -> tuple[Pooling, ...]:
    """From the difference of two frames, which holds no scene, so it need not be flat.

    That misses fixed `stripes`: per channel, their variance as a share of a pixel's.
    """
    height, width = (length // (2 if profile.bayer else 1) for length in frames[0].shape[:2])
    side = min(_SIDE, height, width) // 4 * 4
    crops = cut([frames[0], frames[-1]], profile, spread(height, width, side, _CROPS), side)
    # The crops are stacked into one tall image; what the filters smear at the seams is left out.
    first, last = (cv2.merge(list(each.reshape(len(each), -1, side))) for each in crops)
    scenes, differences = [(first + last) / 2], [(first - last) / 2**0.5]
    for pyramid in (scenes, differences):
        for _ in SCALES[1:]:
            pyramid.append(cv2.pyrDown(pyramid[-1]))
    levels = np.atleast_3d(scenes[-1])
    shares = [channel.temporal for channel in noise.channels]
    deviations = np.sqrt(profile.variance(levels) * shares).astype(np.float32)
    whole = (levels > 2 * deviations) & (levels < profile.white_level - 2 * deviations)
    usable = whole.sum(axis=2) >= np.median(whole.sum(axis=2)).clip(1)
    inside = np.zeros((side // 4, side // 4), bool)
    inside[2:-2, 2:-2] = True
    usable &= np.tile(inside, (crops.shape[2], 1))
    if usable.sum() < _LEAST_SAMPLES:
        return ()
    # Flicker and vibration show in the difference wherever the scene is steep.
    steepness = ((_gradients(scenes[-1], SCALES[-1]) / deviations) ** 2).sum(axis=(0, 3))
    usable &= steepness <= np.quantile(steepness[usable], 0.6)
    return tuple(
        _pooling((_gradients(level, scale) / deviations)[:, usable], scale, stripes)
        for scale, level in zip(SCALES, differences, strict=True)
    )


def _gradients(level: FloatArray, scale: Scale) -> FloatArray:
    """`(2, H, W, channels)`, across and down, sampled at the pixels of the coarsest level."""
    step = 2 ** (SCALES[-1].octave - scale.octave)
    taps = (scale.across, scale.along), (scale.along, scale.across)
    return np.array([np.atleast_3d(cv2.sepFilter2D(level, -1, *t))[::step, ::step] for t in taps])


def _pooling(samples: FloatArray, scale: Scale, stripes: FloatArray) -> Pooling:
    """From `(2, samples, channels)`. Row or column noise makes one direction worse: take that."""
    energy = (samples**2).sum(axis=(0, 2))
    samples = samples[:, energy <= 12 * np.median(energy)].astype(float)  # Blinking pixels.
    covariance = max((each.T @ each / len(each) for each in samples), key=np.trace)
    # Smoothing along a stripe does not weaken it.
    covariance += np.diag(stripes) * np.sum(scale.full_size.sum(axis=0) ** 2)
    gains = np.maximum(np.diag(covariance) / scale.noise_gain, 0.05)
    correlations = 0.99 * covariance / (scale.noise_gain * np.sqrt(np.outer(gains, gains)))
    return Pooling(
        gains=tuple(gains.clip(max=1e6).round(4)),
        correlations=tuple(correlations[np.triu_indices(3, 1)].round(4)) if len(gains) == 3 else (),
    )
