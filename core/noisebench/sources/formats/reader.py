"""The one way into an image file. Its first bytes decide its format, whatever it is called."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

from noisebench.errors import SourceError
from noisebench.image.arrays import Image, as_image
from noisebench.sources.formats.dumps import RawLayout, open_headerless
from noisebench.sources.formats.stored import Stored, explained

CAMERA_RAW_SUFFIXES = frozenset(
    {".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".iiq", ".kdc", ".mef", ".mos"}
    | {".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw"}
)
JPEG_SUFFIXES = frozenset({".jfif", ".jpe", ".jpeg", ".jpg"})
IMAGE_SUFFIXES = (
    CAMERA_RAW_SUFFIXES
    | JPEG_SUFFIXES
    | {".bmp", ".btf", ".exr", ".npy", ".pgm", ".png", ".pnm", ".ppm", ".raw", ".tif", ".tiff"}
)
VIDEO_SUFFIXES = frozenset(
    {".avi", ".flv", ".h264", ".h265", ".m2ts", ".m4v", ".mjpeg", ".mjpg", ".mkv", ".mov", ".mp4"}
    | {".mpeg", ".mpg", ".mts", ".mxf", ".nut", ".ogv", ".ts", ".webm", ".wmv", ".y4m"}
)

_HEAD_BYTES = 16384
_READERS = {
    (b"\x89PNG",): ("bitmap", "open_png"),
    (b"\xff\xd8\xff",): ("bitmap", "open_jpeg"),
    (b"BM",): ("bitmap", "open_bmp"),
    (b"P2", b"P3", b"P5", b"P6"): ("bitmap", "open_pnm"),
    (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"): ("tiff", "open_tiff"),
    (b"\x93NUMPY",): ("dumps", "open_npy"),
    (b"v/1\x01",): ("exr", "open_exr"),
}
_PANASONIC_RAW = b"IIU\0"


def read_head(path: Path) -> bytes:
    """The start of a file that exists, can be read and is not empty."""
    with explained(path):
        path.stat()
        if not path.is_file():  # Reading a pipe would wait forever.
            raise SourceError(f"{path} is not a file. Name an image file.")
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    if not head:
        raise SourceError(f"{path} is empty (0 bytes). Copy or save it again.")
    return head


def open_stored(path: Path, raw: RawLayout | None = None) -> Stored:
    """Open an image or stack. Its images come as `as_image` gives them; close it after use."""
    with explained(path):
        stored = _open(path, read_head(path), raw)

    def read(index: int) -> Image:
        with explained(path):
            return as_image(stored.read(index))

    return replace(stored, read=read)


def _open(path: Path, head: bytes, raw: RawLayout | None) -> Stored:
    suffix = path.suffix.lower()
    reader = next((name for starts, name in _READERS.items() if head.startswith(starts)), None)
    if suffix in CAMERA_RAW_SUFFIXES or head.startswith(_PANASONIC_RAW):
        reader = ("camera_raw", "open_camera_raw")
    elif suffix == ".raw" or (raw and suffix not in IMAGE_SUFFIXES):
        return open_headerless(path, raw)
    if reader:
        module = import_module(f"noisebench.sources.formats.{reader[0]}")
        stored: Stored = getattr(module, reader[1])(path, head)
        return stored
    if suffix in IMAGE_SUFFIXES:
        raise SourceError(
            f"Cannot read {path}: it is damaged, or not an image despite its name. "
            "Copy or save it again."
        )
    kind = "Norpix .seq" if suffix == ".seq" else suffix or "such"
    raise SourceError(
        f"Cannot read {path}: {kind} files are not supported. "
        "Export the frames as PNG or TIFF, or as an uncompressed AVI."
    )
