"""Loading the measurement's code before the first click needs it."""

from noisebench.sources.demo import DemoCamera


def warm_up() -> None:
    """Import the measurement and compile its kernels, by running it on a few frames."""
    from noisebench.measure.calibrate import calibrate

    with DemoCamera(seed=0) as camera:
        calibrate(camera, count=4)
