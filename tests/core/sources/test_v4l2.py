"""Against the kernel's virtual camera, as /dev/video0, with v4l2-ctl. See docs/sources.md."""

import os
import subprocess
import time
from itertools import islice

import numpy as np
import pytest

from noisebench.errors import SourceError, SourceLostError
from noisebench.image.encoding import Encoding
from noisebench.sources import list_cameras, open_source
from noisebench.sources.base import Mode
from tests.core.sources.samples import noise

pytestmark = pytest.mark.skipif(
    not os.environ.get("NOISEBENCH_VIVID"), reason="NOISEBENCH_VIVID is not set"
)


def ctl(*arguments):
    return subprocess.check_output(["v4l2-ctl", *arguments], text=True).strip()


@pytest.fixture(autouse=True)
def _virtual_camera():
    assert ("vivid", "/dev/video0") in list_cameras()


def test_modes(capfd):
    with open_source(0) as camera:
        assert (camera.name, camera.mode, camera.compression) == ("vivid", camera.modes()[0], None)
        frames = iter(camera)
        assert next(frames).dtype == np.uint16
        for code, shape, dtype, encoding in [
            ("Y12", (180, 320), np.uint16, Encoding(white_level=4095)),
            ("GREY", (180, 320), np.uint8, Encoding()),
            ("YUYV", (180, 320, 3), np.uint8, Encoding()),
            ("BA81", (180, 320), np.uint8, Encoding("BGGR")),
            ("BA10", (180, 320), np.uint16, Encoding("GRBG", white_level=1023)),
        ]:
            camera.set_mode(Mode(320, 180, code))
            frame = next(frames)
            assert (frame.shape, frame.dtype, camera.encoding) == (shape, dtype, encoding)
            # The second color bar is yellow: red and green, no blue.
            if code == "YUYV":
                assert list(frame[150, 60] > 99) == [True, True, False]
            if code == "BA81":
                assert (frame[150:152, 60:62] > 99).tolist() == [[False, True], [True, True]]
        with pytest.raises(SourceError, match="another program"):
            open_source(0)
    assert capfd.readouterr() == ("", "")


def test_controls_are_locked_and_restored():
    ctl("-c", "gain_automatic=1")
    with open_source("/dev/video0") as camera:
        assert [(control.name, control.automatic) for control in camera.controls()] == [
            ("gain", True)
        ]
        gain = camera.set_control("gain", 300)
        assert (gain.asked, gain.actual, gain.limits, gain.automatic) == (300, 255, (0, 255), False)
        assert ctl("-C", "gain") == "gain: 255"
    assert ctl("-C", "gain_automatic") == "gain_automatic: 1"


def test_dropped_frames_a_stall_and_an_unplug():
    with open_source(0) as camera:
        camera.set_mode(Mode(320, 180, "GREY"))
        frames = iter(camera)
        list(islice(frames, 20))
        before = camera.dropped
        ctl("-c", "percentage_of_dropped_buffers=50")
        list(islice(frames, 30))
        assert 10 < camera.dropped - before < 70
        ctl("-c", "percentage_of_dropped_buffers=100")
        with pytest.raises(SourceLostError):
            list(islice(frames, 20))
        ctl("-c", "percentage_of_dropped_buffers=0")
        frames = iter(camera)
        next(frames)
        ctl("-c", "disconnect=1")
        with pytest.raises(SourceLostError):
            list(islice(frames, 20))
    time.sleep(1)
    with open_source(0) as camera:
        assert next(iter(camera)).any()


@pytest.mark.parametrize(("code", "top"), [("Y16 ", 65535), ("RG10", 1023)])
def test_looped_frames_arrive_bit_for_bit(tmp_path, code, top):
    sent = noise((3, 480, 640), top)
    sent.tofile(tmp_path / "frames.raw")
    ctl("-d0", "-i1", "--set-dv-bt-timings", "index=0", "-c", "loop_video=1,osd_text_mode=2")
    ctl("-d1", "--set-dv-bt-timings", "index=0", "-x", f"pixelformat={code},field=none")
    loop = ["v4l2-ctl", "-d1", "--stream-out-mmap", "--stream-loop", "--stream-from", "frames.raw"]
    with subprocess.Popen(loop, cwd=tmp_path, stderr=subprocess.DEVNULL) as sender:
        try:
            time.sleep(1)
            with open_source(0) as camera:
                camera.set_mode(Mode(640, 480, code.strip()))
                for frame in islice(camera, 5):
                    assert any(np.array_equal(frame, original) for original in sent)
        finally:
            sender.terminate()
            ctl("-d0", "-i0")
