"""Running a measurement: sources, snapshots, memory and refusals."""

import tracemalloc
from itertools import count, islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from threadpoolctl import threadpool_info, threadpool_limits

import noisebench as nb
from noisebench.errors import MeasurementError, NoisebenchError, SourceLostError
from noisebench.image.encoding import Encoding
from noisebench.sources.base import Source
from noisebench.sources.demo import DemoCamera
from tests.simulation import SimulatedCamera, chart_scene

RAMP = np.linspace(0.05, 0.85, 64) * np.ones((48, 1))


def endless(scene=RAMP):
    camera = SimulatedCamera()
    return (camera.capture(scene) for _ in count())


class Stream(Source):
    name, live, compression = "stream", True, "MJPEG"
    encoding = Encoding(black_level=0, white_level=255)

    def __init__(self, frames):
        self.frames = frames

    def __iter__(self):
        for frame in self.frames:
            self.dropped += 1
            yield frame
        raise SourceLostError("The stream stalled.")


def test_a_live_source_stops_once_it_is_precise_enough():
    snapshots = []
    profile = nb.calibrate(DemoCamera(seed=0), progress=snapshots.append)
    assert profile.precision <= 0.01
    assert profile.capture.frames == 32
    assert profile.capture.settings["gain"] == 6
    assert (profile.method, len(profile.patches), profile.black_level) == ("chart", 24, 8)
    assert profile.spatial is not None
    assert [snapshot.enough for snapshot in snapshots[:: len(snapshots) - 1]] == [False, True]


def test_the_settings_are_recorded_with_their_units():
    camera, calibration = DemoCamera(seed=0), nb.Calibration.of(DemoCamera(seed=0))
    for frame in islice(camera, 2):
        calibration.add(frame)
    for profile in (nb.calibrate(camera, count=2), calibration.profile()):
        assert (profile.capture.settings["gain"], profile.capture.units["gain"]) == (6, "dB")


def test_a_live_source_that_never_gets_precise_stops_at_300_frames():
    assert nb.calibrate(Stream(endless(RAMP[:16, ::4]))).capture.frames == 300


def test_a_live_run_that_ends_with_few_usable_frames_says_so():
    profile = nb.calibrate(Stream(frame for frame in endless() for _ in range(30)))
    assert {f.kind: (f.value, f.severity) for f in profile.findings}["few frames"] == (
        10,
        "warning",
    )


def test_a_frozen_stream_is_refused():
    frame = next(endless())
    with pytest.raises(MeasurementError, match="All 300 frames are identical"):
        nb.calibrate(Stream(frame for _ in count()))


def test_a_source_that_is_lost_late_still_gives_its_profile():
    profile = nb.calibrate(Stream(islice(endless(), 20)))
    assert (profile.capture.frames, profile.capture.dropped) == (20, 20)
    assert {f.kind for f in profile.findings} == {"compression", "dropped frames", "source lost"}
    with pytest.raises(SourceLostError):
        nb.calibrate(Stream(islice(endless(), 3)))


def test_a_recording_replays_to_the_same_profile(tmp_path):
    original = nb.calibrate(DemoCamera(seed=0), count=10, record=tmp_path / "run")
    with nb.open_source(tmp_path / "run") as source:
        assert nb.calibrate(source).replace(created=original.created) == original


def test_snapshots_and_a_reused_buffer_change_nothing():
    frames = list(islice(endless(), 90))
    calibration, buffer = nb.Calibration(), np.empty_like(frames[0])
    assert calibration.snapshot().refusal is None
    for index, frame in enumerate(frames):
        buffer[:] = frame
        calibration.add(buffer)
        if index % 7 == 0:
            assert calibration.snapshot().frames == index + 1
    watched = calibration.profile()
    assert nb.calibrate(frames).replace(created=watched.created) == watched


def test_memory_does_not_grow():
    calibration, frames, sizes = nb.Calibration(), endless(), []
    for frame in islice(frames, 1100):
        calibration.add(frame)
    tracemalloc.start()
    for _ in range(2):
        for frame in islice(frames, 640):
            calibration.add(frame)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] - sizes[0] < 100_000  # Keeping the 640 frames would take 2 MB.


FRAME, OTHER = islice(endless(), 2)


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        ([], "at least two frames"),
        ([FRAME], "at least two frames"),
        (FRAME, "one image"),
        ([FRAME] * 5, "identical"),
        ([FRAME, OTHER[:32]], "mixed sizes"),
        ([FRAME, OTHER.astype(np.uint16)], "uint16"),
        ([FRAME[:4], OTHER[:4]], "too small"),
        (np.full((4, 48, 64), 255, np.uint8), "blown out"),
        (SimulatedCamera().frames(RAMP * 12, 4), "blown out"),
        (SimulatedCamera(bayer="RGGB").frames(chart_scene(320, 240)[0], 2), "`bayer` option"),
        ("frames/", "open_source"),
    ],
)
def test_refusals_name_their_cause(frames, cause):
    with pytest.raises(NoisebenchError, match=cause):
        nb.calibrate(frames)


@pytest.mark.parametrize(
    "options", [{"count": 1}, {"count": 2.5}, {"chart": "yes"}, {"bayer": "RGB"}, {"record": "run"}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(NoisebenchError):
        nb.calibrate([FRAME, OTHER], **options)


@given(
    arrays(
        st.sampled_from([np.uint8, np.uint16, np.float32]),
        st.tuples(
            st.integers(2, 12), st.integers(8, 40), st.integers(8, 40), st.sampled_from([1, 3])
        ),
    )
)
def test_any_frames_give_a_profile_or_a_refusal(frames):
    calibration = nb.Calibration()
    for frame in frames:
        calibration.add(frame)
    snapshot = calibration.snapshot()
    assert (snapshot.profile is None) != (snapshot.refusal is None)


def test_the_callers_blas_threads_are_restored():
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        nb.calibrate([FRAME, OTHER])
        assert threadpool_info()[: len(before)] == before
