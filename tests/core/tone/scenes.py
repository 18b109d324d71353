"""Clean images, and noise that owes nothing to the code under test."""

import numpy as np
import skimage.data

from noisebench import Profile


def photograph(side=192):
    """Gray, from deep shadow to white."""
    return skimage.data.camera()[60 : 60 + side, 130 : 130 + side]


def color_photograph():
    return skimage.data.coffee()[100:260, 150:342]


def with_noise(clean, sigma, *, seed=0, white=255):
    noisy = np.rint(clean + np.random.default_rng(seed).normal(0, sigma, np.shape(clean)))
    return noisy.clip(0, white).astype(np.uint8 if white == 255 else np.uint16)


def gaussian(sigma, *, channels=1, white=255):
    """The profile of `with_noise`, whose rounding adds 1/12."""
    return Profile.linear(0, sigma**2 + 1 / 12, white_level=white, channels=channels)


def profile_of(camera):
    """The true profile of a linear `SimulatedCamera`."""
    step = 2**camera.shift
    floor, above = camera.variance(np.array([camera.black, camera.black + 1]) * step)
    slope, black = (above - floor) / step, camera.black * step
    names = ("R", "Gr", "Gb", "B") if camera.bayer else "Y" if camera.mono else "RGB"
    line = {"slope": slope, "intercept": floor - slope * black, "floor": floor}
    return Profile(
        method="ideal",
        bayer=camera.bayer,
        black_level=black,
        white_level=camera.white * step,
        step=step,
        noise=[{"name": name, **line} for name in names],
    )


def decibels(result, reference):
    return -10 * np.log10(np.mean((result - reference) ** 2))
