import errno
import subprocess
import sys

import numpy as np
import pytest
import tifffile

from noisebench import calibrate
from noisebench.errors import NoisebenchError
from noisebench.image.encoding import Encoding
from noisebench.sources import Recorder, Source, open_source
from tests.core.sources.samples import assert_same, cut, noise, read_all


class Sensor(Source):
    name, encoding, compression = "Sensor", Encoding("GBRG", 64, 4095), "MJPEG"

    def __iter__(self):
        yield from ()

    def settings(self):
        return {"exposure": 12.5, "format": "GB12"}


def record(path, frames):
    with Recorder(path, Sensor()) as recorder:
        for frame in frames:
            recorder.add(frame)


@pytest.mark.parametrize(
    "frames",
    [
        noise((12, 8, 10), 4095),
        noise((1, 8, 10, 3)).astype(np.float32),
        np.repeat(noise((3, 8, 10, 1)), 3, axis=3),
    ],
)
def test_a_recording_replays_as_its_source(tmp_path, frames):
    record(tmp_path / "run", frames)
    with open_source(tmp_path / "run") as replay:
        assert_same(np.array(list(replay)), frames)
        assert (replay.encoding, replay.compression) == (Sensor.encoding, "MJPEG")
        assert (replay.name, replay.settings()) == ("Sensor", Sensor().settings())


def test_nothing_is_overwritten(tmp_path):
    frames = noise((2, 8, 10))
    record(tmp_path, frames)
    for taken in (tmp_path, tmp_path / "frame_000001.tif"):
        with pytest.raises(NoisebenchError, match="already holds data"):
            Recorder(taken, Sensor())
    assert_same(read_all(tmp_path), frames)


def test_an_empty_recording_leaves_nothing(tmp_path):
    record(tmp_path / "run", [])
    assert not list(tmp_path.iterdir())


def test_a_killed_recording_keeps_whole_frames(tmp_path):
    script = """
import os, numpy as np
from noisebench.sources import Recorder, open_source
np.save("a.npy", np.zeros((8, 8), "u1"))
recorder = Recorder("run", open_source("a.npy", white_level=999))
for level in range(999):
    recorder.add(np.full((300, 400), level, "u2"))
    if os.path.exists("run/frame_000005.tif"):
        os._exit(9)
recorder.close()
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=False)
    with open_source(tmp_path / "run") as replay:
        assert replay.encoding.white_level == 999
        for name, frame in zip((path.stem for path in replay.paths), replay, strict=True):
            assert (frame == int(name[-6:]) - 1).all()


def test_a_full_disk_is_reported(tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tifffile, "imwrite", full)
    with pytest.raises(NoisebenchError, match="No space left"):
        record(tmp_path, noise((3, 8, 10)))


def test_the_note_as_notepad_saves_it_and_cut(tmp_path):
    record(tmp_path, noise((2, 8, 10)))
    (note,) = tmp_path.glob("*.json")
    note.write_text(note.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert open_source(tmp_path).encoding == Sensor.encoding
    cut(note, 0.5)
    with pytest.raises(NoisebenchError, match="truncated"):
        open_source(tmp_path)


def test_a_recording_keeps_the_units_of_its_settings(tmp_path):
    with open_source("demo") as camera, Recorder(tmp_path / "run", camera) as recorder:
        recorder.add(next(iter(camera)))
    with open_source(tmp_path / "run") as replay:
        assert replay.capture().units == {"exposure": "ms", "gain": "dB", "white_balance": "K"}


def test_a_recording_keeps_the_levels_that_its_run_was_given(tmp_path):
    with open_source("demo") as camera:
        live = calibrate(camera, count=8, black_level=3, white_level=250, record=tmp_path / "run")
    with open_source(tmp_path / "run") as recording:
        replayed = calibrate(recording)
    assert (replayed.black_level, replayed.white_level) == (3, 250)
    assert replayed.noise == live.noise
