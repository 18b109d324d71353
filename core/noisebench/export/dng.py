"""The DNG `NoiseProfile` tag, in a small DNG from which it can be copied to raw files."""

from pathlib import Path

import numpy as np

from noisebench.errors import NoisebenchError, ProfileError
from noisebench.files import StrPath, as_path, replacing
from noisebench.model.profile import Profile

NOISE_PROFILE = 51041
_DNG_VERSION, _UNIQUE_CAMERA_MODEL = 50706, 50708
_MARK = b"Noisebench noise profile"


def noise_profile(profile: Profile) -> list[float]:
    """S and O of each color plane, for σ = √(S·x + O) with x from 0 at black to 1 at white."""
    if not profile.is_linear:
        raise ProfileError(
            "A DNG NoiseProfile describes a linear sensor, and the line does not hold on this "
            "camera. Measure its raw frames, or export YAML."
        )
    if profile.black_level is None:
        raise ProfileError(
            "A DNG NoiseProfile needs the black level, which this profile lacks. "
            "Measure again with dark frames (--dark) or give it (--black-level)."
        )
    if profile.white_level_inferred:
        raise ProfileError(
            f"A DNG NoiseProfile needs the white level, and {profile.white_level:g} was only "
            "inferred. Measure again and give it (--white-level)."
        )
    span = profile.white_level - profile.black_level
    slopes = np.array([channel.slope for channel in profile.noise])
    at_black = profile.variance(profile.gray(profile.black_level))
    pairs = np.column_stack([slopes / span, at_black / span**2])
    if profile.bayer:  # DNG has one green plane.
        pairs = np.array([pairs[0], pairs[1:3].mean(axis=0), pairs[3]])
    return [float(value) for value in pairs.ravel()]


def write_dng(profile: Profile, path: StrPath) -> None:
    import tifffile

    values = noise_profile(profile)
    if _is_photograph(as_path(path)):
        raise NoisebenchError(
            f"{path} is an image, which the export would replace, not tag. Export to a new file."
        )
    planes = len(values) // 2
    tags = [
        (_DNG_VERSION, "B", 4, (1, 3, 0, 0), True),
        (_UNIQUE_CAMERA_MODEL, "s", 0, _MARK, True),
        (NOISE_PROFILE, "d", len(values), values, True),
    ]
    with replacing(path) as scratch:
        blank = np.zeros((16, 16, planes), np.uint16).squeeze()
        tifffile.imwrite(scratch, blank, photometric="linear_raw", extratags=tags, metadata=None)


def _is_photograph(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(4096)
    return start.startswith((b"II", b"MM")) and _MARK not in start
