"""From the options that several commands share to what the library takes."""

import os
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from noisebench.errors import NoisebenchError
from noisebench.files import StrPath
from noisebench.model.capture import Labels
from noisebench.model.profile import Profile


def levels(options: Namespace) -> dict[str, Any]:
    """Keyword arguments for `open_source` and `read_picture`."""
    from noisebench.sources import RawLayout

    return {
        "bayer": options.bayer,
        "black_level": options.black_level,
        "white_level": options.white_level,
        "raw": options.raw and RawLayout(*options.raw),
    }


def with_labels(profile: Profile, options: Namespace) -> Profile:
    typed = {name: getattr(options, name, None) for name in Labels.model_fields}
    # Bytes that the terminal could not decode would make the profile impossible to save.
    given = {name: text.encode(errors="replace").decode() for name, text in typed.items() if text}
    return profile.replace(labels=profile.labels.replace(**given))


def with_dark(profile: Profile, options: Namespace) -> Profile:
    if not options.dark:
        return profile
    from noisebench.measure.sensor import add_dark
    from noisebench.sources import open_source

    with open_source(options.dark, **levels(options)) as dark:
        return add_dark(profile, dark)


def check_output(output: Path | None, inputs: Iterable[StrPath | None]) -> None:
    """Refuse, before any work is done, an output that cannot be written or is also an input."""
    if output is None:
        return
    if not os.path.isdir(output.parent):  # noqa: PTH112 (Path's raises on a name that is too long)
        raise NoisebenchError(
            f"Cannot write {output}: there is no folder {output.parent}. Create it."
        )
    if os.path.exists(output):  # noqa: PTH110
        for path in inputs:
            if path and os.path.exists(path) and output.samefile(path):  # noqa: PTH110
                raise NoisebenchError(f"{output} is also an input. Choose another output.")


def check_profile_output(output: Path | None, inputs: Iterable[StrPath | None]) -> None:
    """A source may be many files, so no image is ever replaced by a profile."""
    from noisebench.sources import IMAGE_SUFFIXES, VIDEO_SUFFIXES
    from noisebench.sources.recording import NOTE_NAME

    check_output(output, inputs)
    taken = (*IMAGE_SUFFIXES, *VIDEO_SUFFIXES, ".txt")
    if output and (output.suffix.lower() in taken or output.name == NOTE_NAME or output.is_dir()):
        raise NoisebenchError(f"Cannot save a profile as {output}. Give a name like camera.json.")
