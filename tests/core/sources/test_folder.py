import numpy as np
import pytest
from PIL import Image as Pillow

from noisebench.errors import SourceError
from noisebench.sources import list_images, open_source, write_image
from tests.core.sources.samples import assert_same, encode_video, noise, read_all, write_dng

FRAMES = noise((12, 24, 32, 3))


def fill(folder, names, frames=FRAMES):
    for name, frame in zip(names, frames, strict=False):
        write_image(folder / name, frame)


def test_a_messy_folder_gives_the_frames_of_a_tidy_one(tmp_path):
    folder = tmp_path / "測定 [1] été"
    (folder / "old.png").mkdir(parents=True)
    stems = [f"{'Кадр' if number % 2 else 'кадр'} {number}" for number in range(1, 13)]
    fill(folder, [f"{stem}.{'png' if '1' in stem else 'PNG'}" for stem in stems])
    for name in ("Thumbs.db", ".DS_Store", "._Кадр 1.png", "notes.txt", "profile.json", "a.avi"):
        (folder / name).write_bytes(b"i think\nb is dark\n")
    (folder / "empty.txt").touch()
    strays = ["preview.jpg", "average.png", "Кадр 1 - Copy.png", "Кадр 3.jpg"]
    strays += [f"{stem}_edges.png" for stem in stems]
    fill(folder, strays, noise((16, 8, 8)))
    with open_source(folder) as source:
        assert_same(np.array(list(source)), FRAMES)
        assert ([path.stem for path in source.paths], source.compression) == (stems, None)
        assert {path.name for path in source.skipped} == set(strays)
    assert len(list_images(folder)) == 28


@pytest.mark.parametrize(
    "names",
    [
        ["a.png", "b.png", "c.tif"],
        ["img.png", "img (2).png", "img (10).png"],
        ["t0.5s.png", "t1.0s.png", "t10.5s.png"],
        ["f1.png", "f2.bmp", "f10.tif"],
        ["0a1f.png", "1a2f.png", "2c9e.png", "3ddb.png", "4e0e.png"],
    ],
)
def test_other_ways_of_naming_frames(tmp_path, names):
    fill(tmp_path, names)
    assert_same(read_all(tmp_path), FRAMES[: len(names)])


def test_raw_frames_win_over_their_jpeg_twins(tmp_path):
    mosaics = noise((3, 64, 96), 4000)
    for number, mosaic in enumerate(mosaics):
        write_dng(tmp_path / f"IMG_{number}.DNG", mosaic)
        write_image(tmp_path / f"IMG_{number}.JPG", FRAMES[0])
    assert_same(read_all(tmp_path), mosaics)
    assert open_source(tmp_path).encoding.bayer == "GRBG"


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["dark1.png", "dark2.png", "lit1.png", "lit2.png"], "2 like dark1.png, 2 like lit1.png"),
        (["f1.png", "f2.png", "f3.jpg", "f4.jpg"], "2 like f1.png, 2 like f3.jpg"),
        (["f1.png", "f2.png", "f1.tif", "f2.tif"], "f1.png and f1.tif"),
        ([], "empty"),
    ],
)
def test_an_ambiguous_folder_is_refused_by_name(tmp_path, names, cause):
    fill(tmp_path, names)
    with pytest.raises(SourceError, match=cause):
        open_source(tmp_path)


def test_subfolders_are_named_not_pooled(tmp_path):
    (tmp_path / "run1").mkdir()
    fill(tmp_path / "run1", ["1.png", "2.png"])
    with pytest.raises(SourceError, match=r"no images.*run1/"):
        open_source(tmp_path)


def test_a_folder_with_one_stack_or_video_is_that_file(tmp_path):
    np.save(tmp_path / "a.npy", FRAMES)
    assert_same(read_all(tmp_path), FRAMES)
    np.save(tmp_path / "b.npy", FRAMES)
    with pytest.raises(SourceError, match=r"a\.npy is a stack"):
        open_source(tmp_path)
    (tmp_path / "video").mkdir()
    encode_video(tmp_path / "video/a.mkv", FRAMES, "ffv1", "rgb24", "bgr0")
    assert_same(read_all(tmp_path / "video"), FRAMES)


@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        (FRAMES[0, 1:], r"mixed sizes: .*f3\.png is 32×23 8-bit RGB, but f0\.png is 32×24"),
        (FRAMES[0].astype(np.uint16), r"f3\.png is 32×24 16-bit RGB"),
        (FRAMES[0, ..., 0], r"f3\.png is 32×24 8-bit mono"),
    ],
)
def test_an_unlike_frame_is_refused_by_name(tmp_path, odd, cause):
    fill(tmp_path, [f"f{number}.png" for number in range(12)])
    write_image(tmp_path / "f3.png", odd)
    with pytest.raises(SourceError, match=cause):
        read_all(tmp_path)


def test_mono_is_decided_for_the_whole_folder(tmp_path):
    names, gray = ["1.png", "2.png", "3.png"], np.repeat(FRAMES[:3, ..., :1], 3, axis=3)
    gray[0] = 0
    fill(tmp_path, names, gray)
    assert_same(read_all(tmp_path), gray[..., 0])
    gray[2] = FRAMES[2]
    fill(tmp_path, names, gray)
    assert_same(read_all(tmp_path), gray)


def test_jpeg_frames_are_lossy_and_stay_as_the_sensor_saw_them(tmp_path):
    for number, orientation in enumerate((6, 1, 8)):
        exif = Pillow.Exif()
        exif[0x0112] = orientation
        Pillow.fromarray(FRAMES[number]).save(tmp_path / f"{number}.jpg", exif=exif)
    assert open_source(tmp_path).compression == "JPEG"
    assert read_all(tmp_path).shape == FRAMES[:3].shape
