"""Profiles for tests of what reads them."""

from functools import cache

import noisebench as nb
from noisebench.model.capture import Capture
from noisebench.model.curve import Curve
from noisebench.model.noise import ChannelNoise
from tests.simulation import SimulatedCamera, chart_scene


@cache
def measured(gain=0.25, seed=0, count=24):
    """A simulated 8-bit RGB camera, calibrated on a chart."""
    scene, centers = chart_scene(400, 300)
    frames = SimulatedCamera(gain=gain, seed=seed).frames(scene, count)
    return nb.calibrate(frames, chart=nb.Chart(centers))


def stated(slope=0.5, error=0.0, measured=(10, 200), **settings):
    """A mono profile whose slope, and so its variance, has the relative standard `error`."""
    noise = ChannelNoise(
        name="Y", slope=slope, intercept=0, slope_error=error * slope, floor=0.1, measured=measured
    )
    capture = Capture(settings=settings)
    return nb.Profile(method="scene", white_level=255, noise=(noise,), capture=capture)


def curved():
    """A mono profile whose variance falls from 40 to 4."""
    curve = Curve(levels=(0, 255), variances=(40, 4), errors=(0.01, 0.01))
    return stated().replace(noise=(stated().noise[0].replace(curve=curve),), black_level=0)
