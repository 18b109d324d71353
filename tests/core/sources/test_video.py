import numpy as np
import pytest

from noisebench.errors import SourceError
from noisebench.sources import open_source
from tests.core.sources.samples import assert_same, cut, noise, read_all, write_video


@pytest.mark.parametrize(
    ("name", "codec", "given", "stored", "top", "white"),
    [
        ("a.mkv", "ffv1", "gray", None, 255, None),
        ("a.avi", "ffv1", "gray16le", None, 65535, None),
        ("a.mkv", "ffv1", "gray12le", None, 4095, 4095),
        ("a.mkv", "ffv1", "rgb24", "bgr0", 255, None),
        ("a.mkv", "ffv1", "gbrp10le", None, 1023, 1023),
        ("a.mkv", "ffv1", "rgb48le", "gbrp16le", 65535, None),
        ("a.mov", "png", "rgb48be", None, 65535, None),
        ("a.avi", "rawvideo", "rgb24", "bgr24", 255, None),
        ("видео%d.avi", "rawvideo", "gray", None, 255, None),
        ("a.nut", "rawvideo", "gray16be", None, 65535, None),
    ],
)
def test_lossless_video_is_exact(tmp_path, name, codec, given, stored, top, white):
    frames = noise((5, 22, 36) if "gray" in given else (5, 22, 36, 3), top)
    path = write_video(tmp_path / name, frames, codec, given, stored)
    with open_source(path) as source:
        assert (source.compression, source.encoding.white_level) == (None, white)
        assert_same(np.array(list(source)), frames)


def test_gray_in_a_color_video_is_mono(tmp_path):
    gray = noise((5, 32, 48))
    rgb = np.stack([gray] * 3, axis=-1)
    assert_same(read_all(write_video(tmp_path / "a.mkv", rgb, "ffv1", "rgb24", "bgr0")), gray)
    through_yuv = read_all(write_video(tmp_path / "b.mkv", rgb, "ffv1", "rgb24", "yuv420p"))
    assert np.abs(through_yuv - gray.astype(int)).max() <= 1


@pytest.mark.parametrize("share", [0.05, 0.5, 0.9])
@pytest.mark.parametrize(
    ("name", "codec", "stored", "compression", "options"),
    [
        ("a.avi", "mjpeg", "yuvj420p", "MJPEG", {}),
        ("a.avi", "rawvideo", "bgr24", None, {}),
        ("a.mkv", "ffv1", "bgr0", None, {}),
        ("a.mp4", "mpeg4", "yuv420p", "MPEG-4", {}),
        ("a.mp4", "libx264", "yuv420p", "H.264", {"movflags": "faststart"}),
    ],
)
def test_whole_and_cut_videos(tmp_path, capfd, name, codec, stored, compression, options, share):
    frames = noise((150 if share == 0.5 else 20, 48, 64, 3))
    path = write_video(tmp_path / name, frames, codec, "rgb24", stored, **options)
    with open_source(path) as source:
        assert (source.compression, sum(1 for _ in source)) == (compression, len(frames))
    cut(path, share)
    with pytest.raises(SourceError, match="truncated"):
        open_source(path)
    assert capfd.readouterr() == ("", "")
