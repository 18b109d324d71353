"""Importing and compiling the library's hot loops before a click needs them."""

from noisebench.model.profile import Profile
from noisebench.sources.demo import DemoCamera


def warm_up_measuring() -> Profile:
    from noisebench.measure.calibrate import calibrate

    with DemoCamera(seed=0) as camera:
        return calibrate(camera)


def warm_up_previews(profile: Profile) -> None:
    from noisebench.edges import detect_edges
    from noisebench.tone import Gamma, tone_map

    with DemoCamera(seed=0) as camera:
        frame = next(iter(camera))
    detect_edges(frame, profile)
    tone_map(frame, profile, Gamma())
