"""Importing and compiling the library's hot loops before a click needs them."""

from itertools import islice
from typing import NamedTuple, Self

from noisebench.image.encoding import Encoding, Picture
from noisebench.model.profile import Profile
from noisebench.sources.demo import DemoCamera

_FRAMES = 12


class FrameKind(NamedTuple):
    """What the kernels are compiled for."""

    dtype: str
    color: bool
    mosaic: bool

    @classmethod
    def of(cls, picture: Picture) -> Self:
        return cls(
            picture.pixels.dtype.name, picture.pixels.ndim == 3, bool(picture.encoding.bayer)
        )


def warm_up_measuring(kind: FrameKind) -> tuple[Picture, Profile]:
    """Measure the demo camera's frames, stored as `kind`; one of them, and their profile."""
    from noisebench.measure.calibrate import calibrate

    with DemoCamera(seed=0) as camera:
        planes = (frame if kind.color else frame[..., 1] for frame in islice(camera, _FRAMES))
        frames = [plane.astype(kind.dtype) for plane in planes]
    encoding = Encoding("RGGB" if kind.mosaic else None, white_level=255)
    profile = calibrate(frames, bayer=encoding.bayer, white_level=encoding.white_level)
    return Picture(frames[0], encoding), profile


def warm_up_previews(picture: Picture, profile: Profile) -> None:
    from noisebench.edges import detect_edges
    from noisebench.tone import Gamma, tone_map

    detect_edges(picture, profile)
    tone_map(picture, profile, Gamma(), dtype="uint8")
