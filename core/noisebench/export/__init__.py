"""A Profile for other programs, and against limits."""

from collections.abc import Callable

from noisebench.errors import NoisebenchError
from noisebench.export.dng import write_dng
from noisebench.export.opencv_yaml import write_yaml
from noisebench.export.spreadsheet import write_csv
from noisebench.files import StrPath, as_path
from noisebench.model.profile import Profile

FORMATS: dict[str, Callable[[Profile, StrPath], None]] = {
    "csv": write_csv,
    "yml": write_yaml,
    "yaml": write_yaml,
    "dng": write_dng,
}
"""Writers by the name of their format, which is also its suffix."""


def export(profile: Profile, path: StrPath, *, format: str | None = None) -> None:
    """Write `profile` in `format`, by default the one that the suffix of `path` names."""
    name = (format or as_path(path).suffix.removeprefix(".")).lower()
    if name not in FORMATS:
        raise NoisebenchError(
            f"Cannot export to {path}: {name!r} is not an export format. "
            f"Use the suffix or the format option to name one of {', '.join(FORMATS)}."
        )
    FORMATS[name](profile, path)
