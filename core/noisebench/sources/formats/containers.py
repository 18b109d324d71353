"""How long a video file says it is. FFmpeg reads a cut one to the cut, and says nothing."""

import struct
from pathlib import Path
from typing import BinaryIO


def is_cut_short(path: Path) -> bool:
    """Whether an AVI, MP4, QuickTime or Matroska file ends before its outermost chunks do."""
    with path.open("rb") as file:
        head = file.read(8)
        if head.startswith(b"RIFF"):
            stated = _riff_end(file)
        elif head[4:] in (b"ftyp", b"moov", b"mdat", b"wide"):
            stated = _boxes_end(file)
        else:
            stated = _matroska_end(file) if head.startswith(b"\x1a\x45\xdf\xa3") else 0
    return stated > path.stat().st_size


def _riff_end(file: BinaryIO) -> int:
    end = file.seek(0)
    while (head := file.read(8)).startswith(b"RIFF"):
        end = file.seek(int.from_bytes(head[4:], "little"), 1)
    return end


def _boxes_end(file: BinaryIO) -> int:
    end = file.seek(0)
    while len(head := file.read(16)) == 16:
        size, name, large_size = struct.unpack(">I4sQ", head)
        size = large_size if size == 1 else size
        if size < 8 or not name.isalnum():  # It runs to the end, or is a vendor's trailer.
            break
        end = file.seek(end + size)
    return end


def _matroska_end(file: BinaryIO) -> int:
    end = file.seek(0)
    for _ in ("header", "segment"):
        head = file.read(12)[4:]
        length = 9 - head[0].bit_length()
        unknown = 2 ** (7 * length) - 1
        size = int.from_bytes(head[:length]) & unknown
        if size == unknown:  # Written live.
            break
        end = file.seek(end + 4 + length + size)
    return end
