"""Which of a folder's files are its frames."""

from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from natsort import natsorted, ns

from noisebench.errors import SourceError
from noisebench.files import StrPath
from noisebench.sources.formats.reader import CAMERA_RAW_SUFFIXES, IMAGE_SUFFIXES, JPEG_SUFFIXES
from noisebench.sources.formats.stored import explained

_RAW, _LOSSLESS, _JPEG = range(3)


def list_visible(folder: Path) -> list[Path]:
    """What a file manager shows in `folder`, in natural order: 2 before 10, in any letter case."""
    with explained(folder):
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    return natsorted(paths, key=lambda path: path.stem, alg=ns.IGNORECASE)


def list_images(folder: StrPath) -> list[Path]:
    """Every image file directly in `folder`, in natural order, alike or not: for a batch."""
    return [
        path
        for path in list_visible(Path(folder))
        if path.suffix.lower() in IMAGE_SUFFIXES and not path.is_dir()
    ]


def choose_frames(images: list[Path]) -> list[Path]:
    """The one numbered series among `images`, or all of them if they form no series."""
    series: defaultdict[tuple[int, str], list[Path]] = defaultdict(list)
    for path in _originals(images):
        letters = "".join(filter(str.isalpha, path.stem.casefold()))
        series[_kind(path), letters].append(path)
    runs = sorted(series.values(), key=len, reverse=True)
    # A few strays, such as a preview or a screenshot, do not make a long series ambiguous.
    strays = sum(map(len, runs[1:]))
    numbered = [run for run in runs if len(run) > 1]
    if len(numbered) == 1 and strays < len(runs[0]):
        frames = runs[0]
    elif 2 * sum(map(len, numbered)) <= len(runs[0]) + strays:
        frames = _one_kind(_originals(images))
    else:
        raise _ambiguous(numbered)
    for first, second in pairwise(frames):
        if first.stem == second.stem:
            raise SourceError(
                f"{first.parent} holds frames in two formats, such as {first.name} and "
                f"{second.name}. Move the ones to measure into a folder of their own."
            )
    return frames


def _kind(path: Path) -> int:
    suffix = path.suffix.lower()
    raw = suffix in CAMERA_RAW_SUFFIXES or suffix == ".raw"
    return _RAW if raw else _JPEG if suffix in JPEG_SUFFIXES else _LOSSLESS


def _originals(images: list[Path]) -> list[Path]:
    """Without what was made from another file: the JPEG of a raw, "a1_edges", "a1 - Copy"."""
    best: dict[str, int] = {}
    for path in images:
        best[path.stem] = min(_kind(path), best.get(path.stem, _JPEG))

    def derived(stem: str) -> bool:
        return any(
            stem[end - 1].isdigit() and not stem[end].isalnum() and stem[:end] in best
            for end in range(1, len(stem))
            if any(map(str.isalpha, stem[end:]))
        )

    return [path for path in images if _kind(path) == best[path.stem] and not derived(path.stem)]


def _one_kind(images: list[Path]) -> list[Path]:
    """Raw, lossless and JPEG frames differ in their noise, so they are never pooled."""
    kinds = [[path for path in images if _kind(path) == kind] for kind in (_RAW, _LOSSLESS, _JPEG)]
    most, *others = sorted(filter(None, kinds), key=len, reverse=True)
    if sum(map(len, others)) > min(1, len(most) - 1):
        raise _ambiguous([most, *others])
    return most


def _ambiguous(runs: list[list[Path]]) -> SourceError:
    named = ", ".join(f"{len(run)} like {run[0].name}" for run in runs[:4])
    return SourceError(
        f"{runs[0][0].parent} holds more than one set of images: {named}. "
        "Move the frames to measure into a folder of their own."
    )
