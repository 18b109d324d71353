import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image as Pillow
from PIL import ImageOps

from noisebench.errors import NoisebenchError, SourceError
from noisebench.image.encoding import Encoding, Picture
from noisebench.sources import RawLayout, open_source, read_image, read_picture, write_image
from tests.core.sources.samples import assert_same, cut, noise, read_all, write_dng

SHAPES = [(30, 41), (30, 41, 3)]


@pytest.fixture(autouse=True)
def no_library_noise(capfd):
    yield
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("top", [255, 4095])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_container_gives_the_same_frames_and_encoding(tmp_path, shape, top):
    frames = noise((11, *shape), top)
    for suffix in ("png", "pnm", "tif"):
        (tmp_path / suffix).mkdir()
        for number, frame in enumerate(frames):
            bgr = frame[..., ::-1] if frame.ndim == 3 else frame
            cv2.imwrite(tmp_path / suffix / f"{number}.{suffix}", bgr)
    tifffile.imwrite(tmp_path / "stack.tif", frames)
    np.save(tmp_path / "stack.npy", frames)
    np.save(tmp_path / "odd.npy", np.asfortranarray(frames, frames.dtype.newbyteorder(">")))
    for path in tmp_path.iterdir():
        with open_source(path) as source:
            assert (source.encoding, source.compression, source.length) == (Encoding(), None, 11)
            next(iter(source))[:] = 0  # A caller may do as it likes with a frame, and start over.
            assert_same(np.array(list(source)), frames)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("suffix", "dtype"),
    [("PNG", "u2"), ("tif", "f4"), ("bmp", "u1"), ("NPY", "u2"), ("exr", "f4"), ("tiff", "u1")],
)
def test_what_is_written_reads_back(tmp_path, shape, suffix, dtype):
    image = noise(shape, 60000).astype(dtype)
    if dtype == "f4":
        image[0, :3] = [np.nan, np.inf, -0.5]
    write_image(tmp_path / f"图像 é.{suffix}", image)
    assert_same(read_image(tmp_path / f"图像 é.{suffix}"), image)


def test_written_colors_are_in_rgb_order_and_masks_are_white(tmp_path):
    image = noise(SHAPES[1])
    write_image(tmp_path / "a.png", image)
    write_image(tmp_path / "mask.png", image[..., 0] > 99)
    assert_same(np.array(Pillow.open(tmp_path / "a.png")), image)
    assert_same(read_image(tmp_path / "mask.png"), (image[..., 0] > 99) * np.uint8(255))


@pytest.mark.parametrize(("name", "dtype"), [("a.jpg", "u2"), ("a.png", "f4"), ("a.doc", "u1")])
def test_writing_never_loses_depth(tmp_path, name, dtype):
    with pytest.raises(NoisebenchError, match=r"\.tif"):
        write_image(tmp_path / name, np.zeros((4, 4), dtype))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize(("mode", "plain"), [("RGBA", "RGB"), ("LA", "L"), ("P", "RGB")])
def test_alpha_is_dropped_and_palettes_are_looked_up(tmp_path, suffix, mode, plain):
    picture = Pillow.fromarray(noise((20, 30, 3))).convert(mode)
    picture.save(tmp_path / f"a.{suffix}")
    assert_same(read_image(tmp_path / f"a.{suffix}"), np.array(picture.convert(plain)))


def test_three_equal_channels_are_one(tmp_path):
    gray = noise((20, 30))
    cv2.imwrite(tmp_path / "a.bmp", np.dstack([gray] * 3))
    assert_same(read_image(tmp_path / "a.bmp"), gray)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photograph_is_turned_as_viewers_turn_it(tmp_path, orientation):
    exif = Pillow.Exif()
    exif[0x0112] = orientation
    Pillow.fromarray(noise((20, 30))).save(tmp_path / "a.jpg", exif=exif)
    upright = ImageOps.exif_transpose(Pillow.open(tmp_path / "a.jpg"))
    assert_same(read_image(tmp_path / "a.jpg"), np.array(upright))


def test_a_jpeg_is_lossy_under_any_name(tmp_path):
    Pillow.fromarray(noise((20, 30))).save(tmp_path / "a.png", "JPEG")
    tifffile.imwrite(tmp_path / "a.tif", noise((32, 32, 3)), compression="jpeg")
    for path in tmp_path.iterdir():
        with open_source(path) as source:
            assert source.compression == "JPEG"


@pytest.mark.parametrize(
    "content",
    [
        b"P5\n# by a camera\n2 2\n1023\n\x00\x0a\x03\xff\x01\x00\x00\x20",
        b"P5\r\n2 2\r\n1023\r\n\x00\x0a\x03\xff\x01\x00\x00\x20",
        b"P2 2 2 1023\n10 1023\n256 32\n",
    ],
)
def test_pgm_levels_are_not_rescaled_and_maxval_is_white(tmp_path, content):
    (tmp_path / "a.pgm").write_bytes(content)
    pixels, encoding = read_picture(tmp_path / "a.pgm")
    assert_same(pixels, np.array([[10, 1023], [256, 32]], np.uint16))
    assert encoding.white_level == 1023


@pytest.mark.parametrize(
    "options",
    [
        {"byteorder": ">"},
        {"bigtiff": True, "compression": "zlib"},
        {"tile": (16, 16), "compression": "lzw", "metadata": None},
        {"imagej": True, "metadata": {"axes": "TYX"}},
        {"imagej": True, "metadata": {"axes": "ZYX"}, "truncate": True, "byteorder": ">"},
        {"ome": True, "metadata": {"axes": "TYX"}},
    ],
)
def test_kinds_of_tiff_stack_whole_and_cut(tmp_path, options):
    frames, path = noise((6, 32, 48), 4095), tmp_path / "a.tif"
    tifffile.imwrite(path, frames, **options)
    assert_same(read_all(path), frames)
    cut(path, 0.7)
    with pytest.raises(SourceError, match="truncated"):
        open_source(path)


def test_a_tiff_appended_frame_by_frame(tmp_path):
    frames = noise((5, 20, 30, 3))
    for frame in frames:
        tifffile.imwrite(tmp_path / "a.tif", frame, append=True)
    assert_same(read_all(tmp_path / "a.tif"), frames)
    tifffile.imwrite(tmp_path / "a.tif", frames[0, 1:], append=True)
    with pytest.raises(SourceError, match=r"mixed sizes: frame 6 of .*a\.tif is 30×19"):
        read_all(tmp_path / "a.tif")


@pytest.mark.parametrize(
    ("axes", "order", "options"),
    [
        ("TCYX", (0, 3, 1, 2), {"imagej": True}),
        ("CTYX", (3, 0, 1, 2), {"ome": True}),
        ("TSYX", (0, 3, 1, 2), {"photometric": "rgb", "planarconfig": "separate"}),
    ],
)
def test_three_declared_channels_are_rgb(tmp_path, axes, order, options):
    frames = noise((5, 20, 30, 3), 4095)
    tifffile.imwrite(
        tmp_path / "a.tif", frames.transpose(order), metadata={"axes": axes}, **options
    )
    assert_same(read_all(tmp_path / "a.tif"), frames)


@pytest.mark.parametrize(
    ("axes", "shape", "cause"),
    [("TCYX", (5, 2), "2 channels"), ("CYX", (6,), "6 channels"), ("TZYX", (5, 2), "axes TZYX")],
)
def test_other_axes_are_never_pooled_as_time(tmp_path, axes, shape, cause):
    tifffile.imwrite(
        tmp_path / "a.tif", noise((*shape, 9, 9)), imagej=True, metadata={"axes": axes}
    )
    with pytest.raises(SourceError, match=cause):
        open_source(tmp_path / "a.tif")


def test_pickles_are_not_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.full((8, 8), None))
    with pytest.raises(SourceError, match="holds object"):
        open_source(tmp_path / "a.npy")


@pytest.mark.parametrize("pattern", ["RGGB", "BGGR", "GRBG", "GBRG"])
def test_a_dng_supplies_its_pattern_and_levels(tmp_path, pattern):
    mosaic = noise((64, 96), 4000)
    path = write_dng(tmp_path / "снимок.DNG", mosaic, pattern)
    pixels, encoding = read_picture(path)
    assert_same(pixels, mosaic)
    assert encoding == Encoding(pattern, 64, 4000)
    assert read_picture(path, black_level=70).encoding == Encoding(pattern, 70, 4000)
    cut(path, 0.9)
    with pytest.raises(SourceError, match="truncated"):
        read_picture(path)


@pytest.mark.parametrize("shift", [0, 4])
def test_headerless_raw(tmp_path, shift):
    frames, path = noise((3, 20, 30), 4095) << shift, tmp_path / "a.raw"
    frames.tofile(path)
    assert_same(read_all(path, raw=RawLayout(30, 20, 12)), frames)
    assert open_source(path, raw=RawLayout(30, 20, 12)).encoding.white_level == 4095 << shift
    for layout, cause in [
        (None, "--raw.*--bayer"),
        (RawLayout(31, 20, 12), "3,600 bytes"),
        (RawLayout(30, 20, 10), "do not fit 10 bits"),
    ]:
        with pytest.raises(SourceError, match=cause):
            open_source(path, raw=layout)


@pytest.mark.parametrize("share", [0.002, 0.5, 0.97])
@pytest.mark.parametrize("suffix", ["png", "jpg", "bmp", "ppm", "tif", "npy", "exr"])
def test_truncated_files_are_refused(tmp_path, suffix, share):
    path = tmp_path / f"a.{suffix}"
    write_image(path, noise((64, 64, 3)).astype("f4" if suffix == "exr" else "u1"))
    cut(path, share)
    with pytest.raises(SourceError, match=rf"a\.{suffix}.*truncated"):
        read_image(path)


def test_huge_images_are_refused_from_their_headers(tmp_path):
    side = 40000
    chunk = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    png = b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + chunk + zlib.crc32(chunk).to_bytes(4)
    (tmp_path / "a.png").write_bytes(png)
    (tmp_path / "a.pgm").write_bytes(b"P5 %d %d 255\n" % (side, side))
    jpeg = cv2.imencode(".jpg", noise((17, 19)))[1].tobytes()
    (tmp_path / "a.jpg").write_bytes(jpeg.replace(b"\0\x11\0\x13", side.to_bytes(2) * 2, 1))
    with (tmp_path / "a.npy").open("wb") as file:
        header = {"descr": "u1", "fortran_order": False, "shape": (side, side)}
        np.lib.format.write_array_header_1_0(file, header)
    tifffile.imwrite(tmp_path / "a.tif", noise((8, 8)))
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as tiff:
        for tag in ("ImageWidth", "ImageLength"):
            tiff.pages[0].tags[tag].overwrite(side)
    for path in tmp_path.iterdir():
        with pytest.raises(NoisebenchError, match="40000×40000, past the size limit"):
            read_image(path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.png", None, "does not exist"),
        ("a.png", b"", "empty"),
        ("a.avi", b"", "empty"),
        ("a.png", b"<html>Not found</html>", "not an image"),
        ("a.mp4", b"<html>Not found</html>", "damaged"),
        ("a.nef", b"<html>Not found</html>" * 99, "damaged"),
        ("a.txt", b"Bench 3, lamp on", "not an EMVA"),
        ("a.seq", b"\xed\xfe\0\0", "Norpix .seq files are not supported"),
    ],
)
def test_bad_sources_name_the_file_and_the_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(SourceError, match=f"{name}.*{cause}"):
        open_source(tmp_path / name)


def test_one_picture_is_never_quietly_taken_from_a_stack_or_folder(tmp_path):
    np.save(tmp_path / "a.npy", noise((5, 8, 8)))
    with pytest.raises(SourceError, match="5 frames"):
        read_image(tmp_path / "a.npy")
    with pytest.raises(SourceError, match="not a file"):
        read_image(tmp_path)


def test_arrays_and_pictures_pass_through():
    image = noise((8, 8))
    picture = read_picture(Picture(image, Encoding("RGGB", 4)), white_level=200)
    assert picture.pixels is image
    assert picture.encoding == Encoding("RGGB", 4, 200)
    assert read_picture(image, bayer="bggr").encoding.bayer == "BGGR"


def test_reading_a_png_imports_no_library_of_another_format(tmp_path):
    write_image(tmp_path / "a.png", noise((8, 8)))
    script = "import sys, noisebench; noisebench.read_image('a.png'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert not {"av", "rawpy", "tifffile", "OpenEXR", "numba", "scipy"} & set(modules.split())


def test_real_files(data):
    assert read_picture(data / "dng-burst/frame_000.dng").encoding == Encoding("BGGR", 60, 1023)
    canon = read_picture(data / "formats/canon_kissx4_passport.dng")
    assert canon.encoding == Encoding("RGGB", 2056, 15000)
    assert read_all(data / "formats/stuck.tif").shape == (5, 512, 512)
    assert read_all(data / "formats/multipage_rgb.tif").shape == (2, 10, 10, 3)
    rings = read_image(data / "exr/BrightRingsNanInf.exr")
    assert np.isnan(rings).any()
    assert np.isinf(rings).any()
    with open_source(data / "formats/another_short_video.avi") as video:
        assert (video.compression, sum(1 for _ in video)) == ("MPEG-4", 45)
