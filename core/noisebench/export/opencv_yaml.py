"""Lines, curve and allowances for programs that read `cv::FileStorage`."""

import cv2
import numpy as np

from noisebench.files import StrPath, write_text
from noisebench.model.profile import Profile

CONFIDENCES = (0.9, 0.99, 0.999, 0.9999, 0.99999, 0.999999)
_LEVELS = 256
_COLOR_LEVELS = 18


def write_yaml(profile: Profile, path: StrPath) -> None:
    """Tables have a row for each of `levels` and a column for each channel."""
    from noisebench.edges import allowance  # numba is slow to import.

    levels = np.linspace(0, profile.white_level, _LEVELS)
    grays = profile.gray(levels)
    storage = cv2.FileStorage(".yml", cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    storage.write("channels", " ".join(profile.channels))
    if profile.bayer:
        storage.write("bayer", profile.bayer)
    if profile.black_level is not None:
        storage.write("black_level", profile.black_level)
    storage.write("white_level", profile.white_level)
    storage.write("line_holds", int(profile.is_linear))
    storage.write("slope", np.array([[channel.slope for channel in profile.noise]]))
    storage.write("intercept", np.array([[channel.intercept for channel in profile.noise]]))
    storage.write("levels", levels[:, None])
    storage.write("variance", profile.variance(grays))
    if profile.depends_on_color:
        axis = np.linspace(0, profile.white_level, _COLOR_LEVELS)
        colors = np.stack(np.meshgrid(*[axis] * 3, indexing="ij"), axis=-1).reshape(-1, 3)
        storage.write("colors", colors.astype(np.float32))
        storage.write("color_variance", profile.variance(colors).astype(np.float32))
    storage.startWriteStruct("allowances", cv2.FileNode_SEQ)
    for confidence in CONFIDENCES:
        storage.startWriteStruct("", cv2.FileNode_MAP)
        storage.write("confidence", confidence)
        storage.write("table", allowance(profile, grays, confidence=confidence).astype(float))
        storage.endWriteStruct()
    storage.endWriteStruct()
    write_text(path, storage.releaseAndGetString())
