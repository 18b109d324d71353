import socket
import threading
import traceback
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import cv2
import numpy as np
import pytest

from noisebench.errors import SourceError, SourceLostError
from noisebench.sources import open_source, redact, stream

SIGMA = 3
LEVELS = np.linspace(25, 190, 160) * np.ones((120, 1))
GRAY = np.rint(np.random.default_rng(1).normal(LEVELS, SIGMA, (40, 120, 160))).astype(np.uint8)


@contextmanager
def serve(frames, *, status=200, stall=False):
    """An MJPEG camera on loopback, whose address holds two secrets."""
    done = threading.Event()

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(OSError):
                self.send_response(status)
                self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
                self.end_headers()
                for frame in frames:
                    jpeg = cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 100])[1].tobytes()
                    head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
                    self.wfile.write(head % len(jpeg) + jpeg + b"\r\n")
            if stall:
                done.wait(20)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://admin:hunter2@127.0.0.1:{server.server_port}/video?token=hunter2"
        finally:
            done.set()
            server.shutdown()


@contextmanager
def fails(kind, cause, capfd):
    with pytest.raises(kind, match=cause) as caught:
        yield
    chain, error = [], caught.value
    while error:
        chain += traceback.format_exception_only(error)
        error = error.__cause__ or error.__context__
    assert "hunter2" not in "".join(chain)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("channels", [1, 3])
def test_a_gray_mjpeg_stream_is_mono_with_its_noise_intact(channels):
    with (
        serve([np.dstack([frame] * channels) for frame in GRAY]) as url,
        open_source(url) as source,
    ):
        frames = np.array(list(islice(source, 40)))
        assert (source.live, source.compression, source.dropped) == (True, "MJPEG", 0)
        assert source.name == url.replace("admin:hunter2@", "").removesuffix("?token=hunter2")
    assert frames.shape == GRAY.shape
    assert frames.mean() == pytest.approx(LEVELS.mean(), abs=0.1)
    # The codec itself adds 3%.
    for band in np.split(frames, 4, axis=2):
        assert band.var(axis=0, ddof=1).mean() == pytest.approx(SIGMA**2 + 1 / 12, rel=0.05)


def test_a_color_stream_that_starts_black_stays_rgb():
    frames = np.zeros((12, 32, 32, 3), np.uint8)
    frames[3:, ..., 2] = 200  # red, in OpenCV's order
    with serve(frames) as url, open_source(url) as source:
        received = np.array(list(islice(source, 12)))
    np.testing.assert_allclose(received, frames[..., ::-1], atol=2)


@pytest.mark.parametrize(("stall", "cause"), [(False, "ended"), (True, "stalled")])
def test_a_stream_that_stops_is_lost(monkeypatch, capfd, stall, cause):
    monkeypatch.setattr(stream, "READ_TIMEOUT", 0.5)
    frames = []
    with serve([*GRAY] * 4, stall=stall) as url, open_source(url) as source:  # noqa: SIM117
        with fails(SourceLostError, cause, capfd):
            frames.extend(source)
    assert len(frames) >= 159


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"status": 401}, "login"), ({"status": 404}, "404"), ({"stall": True}, "no video came")],
)
def test_a_stream_that_does_not_open_says_why(monkeypatch, capfd, options, cause):
    monkeypatch.setattr(stream, "OPEN_TIMEOUT", 1.0)
    with serve([], **options) as url, fails(SourceError, cause, capfd):
        open_source(url)


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ("rtsp://", "refused"),
        ("rstp://", "not a supported"),
        ("", "rtsp://"),
        ("rtsp:/", "rtsp://"),
    ],
)
def test_a_wrong_address_is_explained_without_its_password(capfd, start, cause):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"{start}admin:hunter2@127.0.0.1:{closed.getsockname()[1]}/live"
        with fails(SourceError, cause, capfd):
            open_source(url)


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("rtsp://u:p@ss/w?r#d x@cam:554/1", "rtsp://cam:554/1"),
        ("http://cam/v?user=a@b.org&pwd=x@y&channel=2", "http://cam/v?channel=2"),
        ("http://u:p@[::1]:80/v?pwd=x@y", "http://[::1]:80/v"),
        ("rtsp://cam/user=admin&password=x&channel=1", "rtsp://cam?channel=1"),
        ("rtsp://cam/user=admin_password=x_stream=0.sdp?real_stream", "rtsp://cam"),
        ("Lost 'http://u:p@a/v?t=1' and rtsp://u:p@b.", "Lost 'http://a/v' and rtsp://b."),
        ("rtmp://u:p@host/live/abcd-1234?token=x", "rtmp://host/live/…"),
        ("Lost rtsps://cam:7441/AbCdEfGhIjKlMnOp?enableSrtp.", "Lost rtsps://cam:7441/…."),
        ("http://cam/123e4567-e89b-12d3-a456-426614174000/v?fps=5", "http://cam/…/v?fps=5"),
        ("http://cam/v?stream=0123456789abcdef", "http://cam/v"),
        ("rtmp://host/live/…", None),
        ("rtsp://cam/h264Preview_01_main, http://cam/axis-cgi/mjpg/video.cgi", None),
        ("http://cam/?action=stream", None),
        (r"C:\runs\gain=2\a@b.png, C:/runs/gain=2/a.png or /runs/12:30/a@2x.png?", None),
    ],
)
def test_redact(text, safe):
    assert redact(text) == (safe or text)
