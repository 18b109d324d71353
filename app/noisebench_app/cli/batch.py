"""Run a job over one image, a folder or a video, on every core, writing all outputs or none."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from noisebench.errors import NoisebenchError
from noisebench.files import filling
from noisebench.image.arrays import Image
from noisebench.image.encoding import Picture
from noisebench.sources import (
    IMAGE_SUFFIXES,
    VIDEO_SUFFIXES,
    depths,
    list_images,
    open_source,
    read_picture,
    write_image,
    write_video,
)
from noisebench.sources.ahead import read_ahead
from noisebench.sources.formats.stored import explained

# Path's own tests raise on a name that is too long.
# ruff: noqa: PTH112, PTH113

Job = Callable[[Picture], Image]
Prepare = Callable[[Picture], Job]
"""Makes the job for a picture or, from one of its frames, for a video."""
Item = TypeVar("Item")

_DEFAULT_RATE = 30
_LEAD_IN = 30
"""Frames within which a video may still show a title card, or settle its exposure."""


def run(
    source: Path,
    output: Path,
    prepare: Prepare,
    levels: dict[str, Any],
    *,
    suffix: str = ".png",
    estimating: bool,
) -> None:
    """`suffix` is that of the files in an output folder. `estimating`: `prepare` reads noise."""
    if os.path.isdir(source) and not _is_video(output):
        _run_folder(source, output, prepare, levels, suffix)
        return
    with open_source(source, **levels) as frames:
        if frames.live:
            raise NoisebenchError(
                f"{frames.name} never ends. Record some frames first, with `calibrate --record`."
            )
        pictures = (Picture(frame, frames.encoding) for frame in frames)
        opening = list(islice(pictures, 2))
        sample = opening[0]
        if estimating and len(opening) > 1:
            sample = Picture(deque(islice(frames, _LEAD_IN), 1)[0], frames.encoding)
        results = map(prepare(sample), chain(opening, pictures))
        if _is_video(output):
            rate = getattr(frames, "rate", None) or _DEFAULT_RATE
            write_video(output, _with_progress(results, frames.length), rate=rate)
        elif len(opening) > 1:
            _refuse_single_file(output, source.name)
            named = ((f"{source.stem}_{n:06}{suffix}", image) for n, image in enumerate(results, 1))
            with filling(output) as scratch:
                written = read_ahead(
                    lambda pair: write_image(scratch / pair[0], pair[1]),
                    named,
                    frame_bytes=opening[0].pixels.nbytes,
                )
                list(_with_progress(written, frames.length))
        elif os.path.isdir(output):
            _run_files([source], output, prepare, levels, suffix)
        else:
            write_image(output, next(results))


def holdable_depths(output: Path) -> tuple[str, ...]:
    """The types of pixel that `output` can take."""
    named = output.suffix.lower() in (*IMAGE_SUFFIXES, *VIDEO_SUFFIXES)
    return depths(output if named else "frame.png")


def _run_folder(
    folder: Path, output: Path, prepare: Prepare, levels: dict[str, Any], suffix: str
) -> None:
    if not (paths := list_images(folder)):
        raise NoisebenchError(f"The folder {folder} has no images. Check the path.")
    _refuse_single_file(output, folder.name)
    _run_files(paths, output, prepare, levels, suffix)


def _run_files(
    paths: list[Path], output: Path, prepare: Prepare, levels: dict[str, Any], suffix: str
) -> None:
    stems = Counter(path.stem.casefold() for path in paths)

    def convert(path: Path) -> None:
        picture = read_picture(path, **levels)
        try:
            result = prepare(picture)(picture)
        except NoisebenchError as error:
            raise NoisebenchError(f"{path}: {error}") from error
        name = path.stem if stems[path.stem.casefold()] == 1 else path.name
        write_image(scratch / f"{name}{suffix}", result)

    largest = max(map(_file_size, paths))
    with filling(output) as scratch:
        list(_with_progress(read_ahead(convert, paths, frame_bytes=largest + 1), len(paths)))


def _file_size(path: Path) -> int:
    with explained(path):
        return path.stat().st_size


def _with_progress(items: Iterable[Item], total: int | None) -> Iterator[Item]:
    from noisebench_app.cli.terminal import progress_bar

    with progress_bar() as bar:
        task, count = bar.add_task("Images", total=total, status=""), 0
        for count, item in enumerate(items, 1):
            yield item
            bar.update(task, completed=count, status=f"{count} of {total or 'all'}")
        bar.update(task, total=count, status=f"{count} done")


def _refuse_single_file(output: Path, name: str) -> None:
    names_image = output.suffix.lower() in IMAGE_SUFFIXES and not os.path.isdir(output)
    if names_image or os.path.isfile(output):
        raise NoisebenchError(
            f"{name} holds several images, and {output} can hold one. Name a folder or a video."
        )


def _is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES and not os.path.isdir(path)
