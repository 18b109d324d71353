"""A stand-in for `cv2.VideoCapture` that has the habits of real drivers."""

from collections import deque
from itertools import islice

import cv2
import numpy as np
import pytest

from noisebench.errors import SourceError, SourceLostError
from noisebench.sources.base import Mode
from noisebench.sources.camera.controls import Controls
from noisebench.sources.camera.device import DeviceCamera
from noisebench.sources.camera.driver import Driver
from noisebench.sources.camera.pixels import rank, unpack
from noisebench.sources.live import GapCounter
from tests.core.sources.samples import assert_same, noise

EXPOSURE, AUTO_EXPOSURE = cv2.CAP_PROP_EXPOSURE, cv2.CAP_PROP_AUTO_EXPOSURE
WIDTH, HEIGHT, FOURCC = cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FOURCC
MJPG, YUY2, Y16 = (cv2.VideoWriter.fourcc(*code) for code in ("MJPG", "YUY2", "Y16 "))


class FakeCapture:
    """`set` always says yes; four frames wait in a queue; a frame's corner shows its exposure."""

    def __init__(self, formats=(MJPG, YUY2), silent=()):
        self.formats, self.silent, self.plugged, self.released = formats, silent, True, False
        self.values = {WIDTH: 640, HEIGHT: 480, FOURCC: MJPG, cv2.CAP_PROP_CONVERT_RGB: 1}
        self.values |= {EXPOSURE: -6, AUTO_EXPOSURE: 1, cv2.CAP_PROP_GAIN: 10}
        self.queue = deque([-6] * 4)

    def isOpened(self):
        return not self.released

    def get(self, key):
        return float(self.values.get(key, -1))

    def set(self, key, value):
        ignored = (
            key in (WIDTH, HEIGHT, cv2.CAP_PROP_GAIN)
            or (key == FOURCC and value not in self.formats)
            or (key == EXPOSURE and self.values[AUTO_EXPOSURE])
        )
        if key in self.values and not ignored:
            self.values[key] = value
        return True

    def grab(self):
        self.queue.append(self.values[EXPOSURE])
        self.exposure = self.queue.popleft()
        return self.plugged and self.values[FOURCC] not in self.silent

    def retrieve(self):
        deep = self.values[FOURCC] == Y16 and not self.values[cv2.CAP_PROP_CONVERT_RGB]
        image = np.full((480, 640), 40000 if deep else 156, np.uint16 if deep else np.uint8)
        image[0, 0] = -self.exposure
        return True, image if deep else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)

    def release(self):
        self.released = True


def connect(capture):
    return DeviceCamera(Driver(capture), "Fake")


def test_it_opens_in_the_best_mode_at_full_depth():
    with connect(FakeCapture((MJPG, YUY2, Y16))) as camera:
        frames = iter(camera)
        assert [mode.format for mode in camera.modes()] == ["Y16", "YUY2", "MJPG"]
        assert (next(frames).max(), camera.compression) == (40000, None)
        camera.set_mode(camera.modes()[-1])
        assert (next(frames).shape, camera.compression) == ((480, 640), "MJPEG")


def test_a_mode_that_gives_no_frames_is_passed_over():
    with connect(FakeCapture(silent=[YUY2])) as camera:
        with pytest.raises(SourceError):
            camera.set_mode(Mode(640, 480, "YUY2"))
        assert (camera.mode.format, next(iter(camera)).max()) == ("MJPG", 156)


def test_controls_show_asked_beside_actual_and_no_stale_frame_follows():
    with connect(FakeCapture()) as camera:
        frames = iter(camera)
        exposure = camera.set_control("exposure", 30)
        assert (exposure.asked, exposure.actual, exposure.automatic) == (30, 31.25, False)
        assert [frame[0, 0] for frame in islice(frames, 3)] == [5, 5, 5]
        gain = camera.set_control("gain", 50)
        assert (gain.asked, gain.actual) == (50, 10)
        assert camera.settings() == {"format": "YUY2", "exposure": 31.25, "gain": 10}
        with pytest.raises(SourceError, match="no white_balance control"):
            camera.set_control("white_balance", 5000)
        with pytest.raises(SourceError, match="not a possible exposure"):
            camera.set_control("exposure", float("nan"))


def test_closing_restores_what_was_found():
    capture = FakeCapture()
    with connect(capture) as camera:
        camera.lock()
        assert (capture.values[EXPOSURE], capture.values[AUTO_EXPOSURE]) == (-6, 0)
        camera.set_control("exposure", 250)
    assert (capture.values[EXPOSURE], capture.values[AUTO_EXPOSURE]) == (-6, 1)
    assert capture.released


def test_a_usb_camera_on_linux_is_locked_and_restored():
    pytest.importorskip("fcntl")
    from noisebench.sources.camera.v4l2 import V4l2Driver

    # As `v4l2-ctl -l` lists them: automatic exposure and its time, automatic white and its kelvins.
    found = {0x009A0901: 3, 0x009A0902: 156, 0x0098090C: 1, 0x0098091A: 4600}

    class Webcam(dict):
        knobs = V4l2Driver.knobs

        def limits(self, key):
            return {0x009A0902: (3, 2047)}.get(key)

        def set(self, key, value):
            inactive = {0x009A0902: self[0x009A0901] != 1, 0x0098091A: self[0x0098090C]}
            if key in self and not inactive.get(key):
                self[key] = value

    controls = Controls(webcam := Webcam(found))
    controls.lock()
    assert [(c.actual, c.automatic) for c in controls.read()] == [(15.6, False), (4600, False)]
    exposure = controls.set("exposure", 500)
    assert (exposure.asked, exposure.actual, exposure.limits) == (500, 204.7, (0.3, 204.7))
    assert controls.set("white_balance", 5000).actual == 5000
    controls.restore()
    assert webcam == found


def test_an_unplugged_camera_is_lost():
    capture = FakeCapture()
    with connect(capture) as camera:
        frames = iter(camera)
        next(frames)
        capture.plugged = False
        with pytest.raises(SourceLostError, match="unplugged"):
            next(frames)


def test_a_camera_in_use_is_explained():
    capture = FakeCapture()
    capture.release()
    with pytest.raises(SourceError, match="another program"):
        connect(capture)


def test_gaps_between_timestamps_count_as_dropped_frames():
    times = 33.3 * np.arange(200) + np.random.default_rng(0).normal(0, 1, 200)
    gaps = GapCounter()
    assert sum(map(gaps.missed_before, np.delete(times, [20, 50, 51, 52, 120]))) == 5


def test_raw_buffers_with_padded_rows_or_cut_short():
    mosaic, mode = noise((6, 10), 1023), Mode(10, 6, "RG10")
    padded = np.pad(mosaic, ((0, 0), (0, 6))).view(np.uint8).reshape(1, -1)
    assert_same(unpack(padded, mode), mosaic)
    assert unpack(padded[:, :100], mode) is None


def test_jpeg_buffers_whole_or_cut_short():
    mode = Mode(48, 32, "MJPG")
    jpeg = cv2.imencode(".jpg", noise((32, 48, 3)))[1].reshape(1, -1)
    assert_same(unpack(jpeg, mode), cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB))
    assert unpack(jpeg[:, :-200], mode) is None


def test_modes_rank_by_format_and_then_by_size():
    sizes = [(1920, 1080), (640, 480), (3840, 2160)]
    modes = [Mode(*size, code) for code in ("RG12", "Y10", "YUYV", "MJPG") for size in sizes]
    assert sorted(modes[1::2] + modes[::2], key=rank) == modes
