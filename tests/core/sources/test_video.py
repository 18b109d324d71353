import numpy as np
import pytest

from noisebench.errors import NoisebenchError, SourceError
from noisebench.sources import depths, open_source, write_video
from tests.core.sources.samples import assert_same, cut, encode_video, noise, read_all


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
    path = encode_video(tmp_path / name, frames, codec, given, stored)
    with open_source(path) as source:
        assert (source.compression, source.encoding.white_level) == (None, white)
        assert_same(np.array(list(source)), frames)


def test_gray_in_a_color_video_is_mono(tmp_path):
    gray = noise((5, 32, 48))
    rgb = np.stack([gray] * 3, axis=-1)
    assert_same(read_all(encode_video(tmp_path / "a.mkv", rgb, "ffv1", "rgb24", "bgr0")), gray)
    through_yuv = read_all(encode_video(tmp_path / "b.mkv", rgb, "ffv1", "rgb24", "yuv420p"))
    assert np.abs(through_yuv - gray.astype(int)).max() <= 1


@pytest.mark.parametrize("share", [0.05, 0.5, 0.9])
@pytest.mark.parametrize(
    ("name", "codec", "stored", "compression", "options"),
    [
        ("a.avi", "mjpeg", "yuvj420p", "MJPEG", {}),
        ("a.avi", "rawvideo", "bgr24", None, {}),
        ("a.avi", "rawvideo", "yuv420p", "color subsampling (yuv420p)", {}),
        ("a.mkv", "ffv1", "bgr0", None, {}),
        ("a.mp4", "mpeg4", "yuv420p", "MPEG-4", {}),
        ("a.mp4", "libx264", "yuv420p", "H.264", {"movflags": "faststart"}),
    ],
)
def test_whole_and_cut_videos(tmp_path, capfd, name, codec, stored, compression, options, share):
    frames = noise((20, 48, 64, 3))
    path = encode_video(tmp_path / name, frames, codec, "rgb24", stored, **options)
    with open_source(path) as source:
        assert (source.compression, sum(1 for _ in source)) == (compression, len(frames))
    cut(path, share)
    with pytest.raises(SourceError, match="truncated"):
        open_source(path)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("shape", [(4, 21, 35), (4, 21, 35, 3)])
@pytest.mark.parametrize(("name", "top"), [("a.mkv", 65535), ("a.AVI", 255)])
def test_lossless_video_is_written_exactly(tmp_path, shape, name, top):
    frames = noise(shape, top)
    write_video(tmp_path / name, iter(frames), rate=12.5)
    assert_same(read_all(tmp_path / name), frames)
    assert open_source(tmp_path / name).rate == 12.5


def test_h264_keeps_the_colors_and_pads_an_odd_size(tmp_path, capfd):
    write_video(tmp_path / "a.mp4", np.full((3, 721, 1281, 3), (200, 60, 30), np.uint8), rate=30)
    frames = read_all(tmp_path / "a.mp4")
    assert frames.shape == (3, 722, 1282, 3)
    np.testing.assert_allclose(frames[:, ::40, ::40] - np.array([200, 60, 30]), 0, atol=3)
    assert capfd.readouterr() == ("", "")


def test_a_video_that_fails_leaves_no_file(tmp_path):
    assert (depths("a.mp4"), depths("a.exr")) == (("uint8",), ("float32",))
    with pytest.raises(NoisebenchError, match=r"\.mkv"):
        write_video(tmp_path / "a.mp4", noise((2, 16, 16), 4095), rate=30)
    with pytest.raises(NoisebenchError, match="mixed sizes"):
        write_video(tmp_path / "a.mkv", [noise((16, 16)), noise((8, 8))], rate=30)
    assert not list(tmp_path.iterdir())
