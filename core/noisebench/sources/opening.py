"""From whatever a user names to a source, or to one picture."""

import os
from numbers import Integral
from pathlib import Path

from noisebench.errors import SourceError
from noisebench.files import StrPath, as_path
from noisebench.image.arrays import Image, as_image
from noisebench.image.encoding import Encoding, Picture
from noisebench.sources.base import Source
from noisebench.sources.emva import EmvaSource, is_descriptor
from noisebench.sources.folder import FolderSource
from noisebench.sources.formats.dumps import RawLayout
from noisebench.sources.formats.reader import IMAGE_SUFFIXES, VIDEO_SUFFIXES, read_head
from noisebench.sources.listing import choose_frames, list_images, list_visible
from noisebench.sources.recording import NOTE_NAME, RecordingSource, is_recorded_frame
from noisebench.sources.redaction import redact
from noisebench.sources.stack import StackSource


def open_source(
    what: StrPath | int,
    *,
    bayer: str | None = None,
    black_level: float | None = None,
    white_level: float | None = None,
    raw: RawLayout | None = None,
) -> Source:
    """Open `"demo"`, a camera (index or device path), a stream URL, a folder or a file.

    `bayer`, `black_level` and `white_level` replace what the source declares; `raw` describes a
    headerless file.
    """
    Encoding().override(bayer, black_level, white_level)  # Refuse bad options before any waiting.
    source = _open(what, raw)
    try:
        source.encoding = source.encoding.override(bayer, black_level, white_level)
    except BaseException:
        source.close()
        raise
    return source


def read_picture(
    image: Image | Picture | StrPath,
    *,
    bayer: str | None = None,
    black_level: float | None = None,
    white_level: float | None = None,
    raw: RawLayout | None = None,
) -> Picture:
    """An array, or the one image in a file, with its declared pattern and levels."""
    if isinstance(image, str | os.PathLike):
        with _open_file(_typed_path(image), raw) as source:
            frames = iter(source)
            pixels, encoding = next(frames), source.encoding
            if next(frames, None) is not None:
                raise SourceError(
                    f"{image} holds {source.length or 'several'} frames, where one image is "
                    "needed. Save one frame, or open the file as a source."
                )
    else:
        pixels, encoding = image if isinstance(image, Picture) else Picture(image)
    return Picture(as_image(pixels), encoding.override(bayer, black_level, white_level))


def read_image(path: StrPath, *, raw: RawLayout | None = None) -> Image:
    """The image in a file, at its own bit depth: `(H, W)`, or `(H, W, 3)` in RGB order."""
    as_path(path)  # `read_picture` would take anything else for an array.
    return read_picture(path, raw=raw).pixels


def _open(what: StrPath | int, raw: RawLayout | None) -> Source:
    if isinstance(what, bool) or not isinstance(what, str | Integral | os.PathLike) or what == "":
        raise SourceError('No source was named. Give "demo", a camera, a stream URL or a path.')
    if what == "demo":
        from noisebench.sources.demo import DemoCamera

        return DemoCamera()
    if isinstance(what, str) and "://" in what:
        from noisebench.sources.stream import StreamSource

        return StreamSource(what.strip())
    # A folder named "2" is meant before camera 2: lab folders are often numbered.
    if isinstance(what, int | Integral) or _names_camera(str(what), typed=isinstance(what, str)):
        from noisebench.sources.camera.devices import open_camera

        return open_camera(str(what))
    path = _typed_path(what)
    return _open_folder(path, raw) if os.path.isdir(path) else _open_file(path, raw)  # noqa: PTH112


def _names_camera(text: str, *, typed: bool) -> bool:
    index = typed and text.isascii() and text.isdigit() and len(text) < 5
    return (index and not Path(text).exists()) or text.startswith(("/dev/video", "/dev/v4l/"))


def _typed_path(what: StrPath) -> Path:
    path = Path(os.path.expanduser(as_path(what)))  # noqa: PTH111 (Path's raises on "~name")
    # A mistyped stream address ends up here, and must not be echoed with its password.
    if (safe := redact(str(what))) != str(what) and not os.path.exists(path):  # noqa: PTH110
        raise SourceError(
            f"{safe} is not a file or folder. A stream's address starts like rtsp:// or http://."
        )
    return path


def _open_file(path: Path, raw: RawLayout | None) -> Source:
    head, suffix = read_head(path), path.suffix.lower()
    if suffix in VIDEO_SUFFIXES:
        from noisebench.sources.video import VideoSource

        return VideoSource(path)
    if path.name == NOTE_NAME:
        return _open_folder(path.parent, raw)
    if is_recorded_frame(path):  # Only the note knows its pattern and levels.
        return RecordingSource(path.parent, [path])
    if suffix == ".txt" or (
        suffix not in IMAGE_SUFFIXES and b"\0" not in head and is_descriptor(head)
    ):
        return EmvaSource(path)
    return StackSource(path, raw)


def _open_folder(folder: Path, raw: RawLayout | None) -> Source:
    entries, images = list_visible(folder), list_images(folder)
    descriptors = [path for path in entries if _holds_descriptor(path)]
    videos = [path for path in entries if path.suffix.lower() in VIDEO_SUFFIXES]
    if descriptors or len(images) < 2:
        files = descriptors or videos or images
        if len(files) == 1 and not (images and folder / NOTE_NAME in entries):
            return _open_file(files[0], raw)
        if len(files) != 1:
            raise _no_frames(folder, files or entries)
    frames = choose_frames(images)
    source = (
        RecordingSource(folder, frames)
        if folder / NOTE_NAME in entries
        else FolderSource(frames, folder.resolve().name, raw)
    )
    source.skipped = tuple(sorted(set(images) - set(frames)))
    return source


def _holds_descriptor(path: Path) -> bool:
    try:
        return path.suffix.lower() == ".txt" and is_descriptor(read_head(path))
    except SourceError:  # An empty or locked note.
        return False


def _no_frames(folder: Path, entries: list[Path]) -> SourceError:
    if not entries:
        return SourceError(f"The folder {folder} is empty: it has no images. Check the path.")
    names = ", ".join(path.name + "/" * path.is_dir() for path in entries[:4])
    return SourceError(
        f"The folder {folder} has no images to use as frames; it holds {names}"
        f"{' and more' * (len(entries) > 4)}. Open one file, or the folder with the frames."
    )
