"""Outputs that are refused before any work is done, and measurements that could not be saved."""

import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from noisebench.errors import NoisebenchError
from noisebench.files import StrPath, check_replaceable
from noisebench.model.profile import Profile

# Path's own tests raise on a name that is too long.
# ruff: noqa: PTH110, PTH112


def check_output(output: Path | None, inputs: Iterable[StrPath | None]) -> None:
    """Refuse an output that cannot be written, or that is an input or holds one."""
    if output is None:
        return
    if not os.path.isdir(output.parent):
        raise NoisebenchError(
            f"Cannot write {output}: there is no folder {output.parent}. Create it."
        )
    if not os.path.exists(output):
        return
    for path in (file for name in inputs if name for file in _files_read(Path(name))):
        if output.samefile(path):
            raise NoisebenchError(f"{output} is also an input. Choose another output.")
        if path.suffix != ".json" and output.samefile(path.resolve().parent):
            raise NoisebenchError(f"{output} holds an input. Choose another folder for the output.")
    if not output.is_dir():
        check_replaceable(output)


def check_profile_output(output: Path | None, inputs: Iterable[StrPath | None]) -> None:
    """A descriptor names files anywhere, so no image is ever replaced by a profile."""
    from noisebench.sources import IMAGE_SUFFIXES, VIDEO_SUFFIXES
    from noisebench.sources.recording import NOTE_NAME

    taken = (*IMAGE_SUFFIXES, *VIDEO_SUFFIXES, ".txt")
    if output and (
        output.suffix.lower() in taken or output.name == NOTE_NAME or os.path.isdir(output)
    ):
        raise NoisebenchError(f"Cannot save a profile as {output}. Give a name like camera.json.")
    check_output(output, inputs)


def _files_read(source: Path) -> list[Path]:
    """The files that opening `source` may read."""
    if not os.path.isdir(source):
        return [source] * os.path.exists(source)
    from noisebench.sources import VIDEO_SUFFIXES, list_images

    images = list_images(source)
    videos = [path for path in source.iterdir() if path.suffix.lower() in VIDEO_SUFFIXES]
    return [path for path in (*images, *videos * (len(images) < 2)) if path.exists()]


@contextmanager
def rescuing(unsaved: list[Profile]) -> Iterator[None]:
    """If the command ends early, keep what is then in `unsaved` in the temporary folder."""
    from noisebench_app.cli.terminal import note

    try:
        yield
    except (NoisebenchError, KeyboardInterrupt):
        for profile in unsaved:
            path = Path(tempfile.gettempdir(), f"noisebench-unsaved-{secrets.token_hex(4)}.json")
            with suppress(NoisebenchError):  # The first failure is the one to report.
                profile.save(path)
                note(f"What was measured so far is kept in {path}")
        raise
