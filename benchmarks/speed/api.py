"""The Python API beside its peers, in this process."""

import shutil
from collections import deque
from functools import lru_cache, partial
from itertools import cycle

import cv2

import noisebench as nb
from benchmarks.speed import peers
from benchmarks.speed.features import (
    BUSY_CURVED,
    DEEP,
    FEATURES,
    LARGE,
    QUIET,
    SMALL,
    calibrate,
)
from benchmarks.speed.run import ms, table, times, verdict
from benchmarks.speed.timing import race
from noisebench.sources import Recorder, write_image, write_video

_CALIBRATIONS = {QUIET: 300, BUSY_CURVED: 300, SMALL: 300, DEEP: 100, LARGE: 16}
_CALIBRATION_FLOOR = 2
_READS = (
    ("PNG folder", QUIET, 8),
    ("TIFF folder", DEEP, 8),
    ("MP4 video", QUIET, 30),
)
_UNCOMPRESSED = (cv2.IMWRITE_TIFF_COMPRESSION, cv2.IMWRITE_TIFF_COMPRESSION_NONE)


def main(run):
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # `createTonemap` warns.
    table(
        "**Python API.** Medians of alternating runs, both warm. Speed-up is the peer's time over "
        "ours. The peer's input is demosaiced and converted for it, outside the timing.",
        ["Job", "Frames", "Ours (ms)", "Peer", "Speed-up", "In CPU time", "Floor"],
        (row for rows in (calibrating, single_frames, reading, recording) for row in rows(run)),
    )


def compare(name, case, ours, peer_name, peer, floor=None):
    our, their = race(ours, peer)
    ratio = their.wall / our.wall
    floor = verdict(f"{floor}×", ratio >= floor) if floor and case.has_floors else ""
    return name, case, ms(our.wall), peer_name, times(ratio), times(their.cpu / our.cpu), floor


def calibrating(run):
    for case, count in _CALIBRATIONS.items():
        if run.wants(name := f"`calibrate`, {count} frames", case):
            frames = case.frames(count)
            calibrate(frames[:16], case)
            peers.accumulate(frames[:2])
            ours, peer = partial(calibrate, frames, case), partial(peers.accumulate, frames)
            yield compare(name, case, ours, "`accumulate`", peer, _CALIBRATION_FLOOR)
            del frames, ours, peer  # Gigabytes.


def single_frames(run):
    for feature in FEATURES:
        for case in feature.cases:
            if run.wants(feature.name, case):
                frames = _few_frames(case)
                ours = _warm(partial(feature.ours, case=case), frames)
                peer = _warm(feature.peer, [feature.for_peer(frame, case) for frame in frames])
                yield compare(feature.name, case, ours, feature.peer_name, peer, feature.floor)


@lru_cache(8)
def _few_frames(case):
    return case.frames(2)


def _warm(function, inputs):
    """A job that takes the inputs in turn, so that no last result can be reused."""
    turns = cycle(inputs)
    function(next(turns))
    return lambda: function(next(turns))


def reading(run):
    for kind, case, count in _READS:
        if not run.wants(name := f"Read {count} frames, {kind}", case):
            continue
        path = run.folder / f"clip.{kind.split()[0].lower()}"
        if kind.endswith("video"):
            write_video(path, case.frames(count), rate=30)
            peer_name, peer = "`VideoCapture`", _capture_all
        else:
            path = write_folder(run.folder / kind, case.frames(count), path.suffix)
            peer_name, peer = "`imread`", _imread_all
        yield compare(name, case, _warm(_read_all, [path]), peer_name, _warm(peer, [path]))
    if run.wants(name := "Read a TIFF file", LARGE):
        write_image(path := run.folder / "large.tif", _few_frames(LARGE)[0])
        yield compare(name, LARGE, _warm(nb.read_image, [path]), "`imread`", _warm(_imread, [path]))


def recording(run):
    folder = run.folder / "recording"

    def record(frames):
        with Recorder(folder, source) as recorder:
            for frame in frames:
                recorder.add(frame)
        shutil.rmtree(folder)

    def imwrite(frames):
        folder.mkdir()
        for index, frame in enumerate(frames):
            cv2.imwrite(folder / f"{index}.tif", frame, _UNCOMPRESSED)
        shutil.rmtree(folder)

    for case in (QUIET, DEEP):
        if run.wants(name := "Record 30 frames", case):
            clips = [case.frames(30)]
            with nb.open_source("demo") as source:  # Only its name and settings are recorded.
                yield compare(name, case, _warm(record, clips), "`imwrite`", _warm(imwrite, clips))


def write_folder(folder, frames, suffix):
    """Written by OpenCV, so that the files are not of our own choosing."""
    folder.mkdir()
    for index, frame in enumerate(frames):
        stored = cv2.cvtColor(frame, cv2.COLOR_RGB2BGR) if frame.ndim == 3 else frame
        cv2.imwrite(folder / f"frame{index:03}{suffix}", stored)
    return folder


def _read_all(path):
    with nb.open_source(path) as source:
        deque(source, maxlen=0)


def _imread(path):
    return cv2.imread(path, cv2.IMREAD_UNCHANGED)


def _imread_all(folder):
    deque(map(_imread, folder.iterdir()), maxlen=0)


def _capture_all(path):
    capture = cv2.VideoCapture(path)
    while capture.read()[0]:
        pass
    capture.release()
