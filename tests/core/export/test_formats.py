import csv

import cv2
import numpy as np
import pytest
import tifffile
from scipy import stats

import noisebench as nb
from noisebench.export import export
from noisebench.model.capture import Labels
from noisebench.model.noise import ChannelNoise
from tests.profiles import curved, measured

LINES = {"R": (0.1, -5.0), "Gr": (0.2, -11.0), "Gb": (0.4, -22.0), "B": (0.5, -28.0)}
RAW = nb.Profile(
    method="scene",
    bayer="BGGR",
    black_level=60,
    white_level=1060,
    noise=[ChannelNoise(name=n, slope=s, intercept=i, floor=0.1) for n, (s, i) in LINES.items()],
)


def csv_rows(profile, folder):
    export(profile, folder / "table.CSV")
    with (folder / "table.CSV").open(encoding="utf-8-sig", newline="") as table:
        return list(csv.DictReader(table))


def test_csv_holds_each_patch_and_channel(tmp_path):
    rows = csv_rows(measured(), tmp_path)
    assert len(rows) == 24 * 3
    row = next(row for row in rows if (row["name"], row["channel"]) == ("neutral 5", "G"))
    assert float(row["variance (DN^2)"]) == pytest.approx(
        0.25 * float(row["mean (DN)"]) + 1.08, rel=0.06
    )


def test_csv_of_a_scene_holds_its_levels(tmp_path):
    rows = csv_rows(measured().replace(patches=()), tmp_path)
    assert len(rows) == sum(len(channel.points) for channel in measured().noise) > 0


@pytest.mark.parametrize(
    ("note", "cell"),
    [
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("-2+3", "'-2+3"),
        ("a;=1+1", "a;'=1+1"),
        ('Größe, "1"\nx-1', 'Größe, "1"\nx-1'),
    ],
)
def test_notes_stay_text_in_csv(note, cell, tmp_path):
    assert csv_rows(measured().replace(labels=Labels(notes=note)), tmp_path)[0]["notes"] == cell


def test_opencv_reads_the_yaml(tmp_path):
    export(nb.Profile.linear(2, 50, white_level=4095, channels=1), tmp_path / "camera.yml")
    storage = cv2.FileStorage(str(tmp_path / "camera.yml"), cv2.FILE_STORAGE_READ)
    variance = 2 * storage.getNode("levels").mat() + 50
    assert (storage.getNode("slope").mat(), storage.getNode("intercept").mat()) == (2, 50)
    assert storage.getNode("variance").mat() == pytest.approx(variance)
    at_99 = storage.getNode("allowances").at(1)
    assert at_99.getNode("confidence").real() == 0.99
    two_tests = stats.norm.isf((1 - 0.99**0.5) / 2) * np.sqrt(2 * variance)
    assert at_99.getNode("table").mat()[8:-16] == pytest.approx(two_tests[8:-16], rel=0.03)


def test_yaml_carries_the_curve(tmp_path):
    export(curved(), tmp_path / "camera.txt", format="yml")
    storage = cv2.FileStorage(str(tmp_path / "camera.txt"), cv2.FILE_STORAGE_READ)
    assert storage.getNode("line_holds").real() == 0
    assert storage.getNode("variance").mat()[[0, -1], 0] == pytest.approx([40, 4])


def test_tifffile_reads_the_dng_noise_profile(tmp_path):
    for _ in range(2):  # It may replace its own file.
        export(RAW, tmp_path / "noise.dng")
    with tifffile.TiffFile(tmp_path / "noise.dng") as dng:
        values = dng.pages[0].tags[51041].value
    assert values == pytest.approx([1e-4, 1e-6, 3e-4, 1.5e-6, 5e-4, 2e-6])


@pytest.mark.parametrize(
    ("profile", "cause"),
    [
        (curved(), "linear"),
        (RAW.replace(black_level=None), "black level"),
        (RAW.replace(white_level_inferred=True), "white level"),
    ],
)
def test_dng_is_refused_unless_the_sensor_is_linear_with_known_levels(profile, cause, tmp_path):
    with pytest.raises(nb.NoisebenchError, match=cause):
        export(profile, tmp_path / "noise.dng")
    assert not list(tmp_path.iterdir())


def test_dng_never_replaces_a_photograph(tmp_path):
    tifffile.imwrite(tmp_path / "photo.dng", np.ones((8, 8), np.uint16))
    with pytest.raises(nb.NoisebenchError, match="is an image"):
        export(RAW, tmp_path / "photo.dng")
    assert tifffile.imread(tmp_path / "photo.dng").all()


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(nb.NoisebenchError, match="csv, yml"):
        export(RAW, tmp_path / "noise.xls")
