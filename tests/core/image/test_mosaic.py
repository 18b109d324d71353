import numpy as np
import pytest
from skimage import data as photographs

from noisebench.errors import NoisebenchError
from noisebench.image.encoding import Encoding
from noisebench.image.mosaic import looks_like_mosaic
from noisebench.sources import RawLayout, list_images, read_image
from tests.simulation import SimulatedCamera, chart_scene

CHART = chart_scene(320, 240)[0]
Y, X = np.mgrid[:240, :320]


@pytest.mark.parametrize("bayer", ["RGGB", "GBRG"])
@pytest.mark.parametrize(
    ("scene", "black"),
    [
        (CHART, 0),
        (np.pad(CHART[::2, ::2], ((180, 180), (240, 240), (0, 0)), constant_values=0.2), 0),
        (CHART * 0.01 * (0.5, 1, 0.6), 1024),
        (np.full((64, 64, 3), 0.4) * (0.95, 1, 0.95), 0),
        (np.full((64, 64, 3), 0.4) * (1.2, 1, 0.8), 0),
    ],
    ids=["chart", "small chart on gray", "dark", "nearly gray", "warm"],
)
def test_mosaics_are_refused_by_naming_the_option(scene, black, bayer):
    mosaic = SimulatedCamera(bayer=bayer, bits=12, black=black).capture(scene)
    with pytest.raises(NoisebenchError, match="--bayer"):
        Encoding().refuse_contradiction(mosaic)
    Encoding(bayer).refuse_contradiction(mosaic)


@pytest.mark.parametrize("gain", [0.02, 1, 16])
@pytest.mark.parametrize(
    "pattern",
    [
        1,
        1 + 0.1 * (X % 2),
        1 + 0.1 * (Y % 2),
        1 + 0.03 * (X % 2) + 0.03 * (Y % 2),
        1 + 0.01 * (X % 2) * (Y % 2),
        np.where(X < 160, X % 2, Y % 2),
        np.where((X < 80) & (Y < 80), (X + Y) % 2, 1),
        0.5 + 0.5 * np.cos(np.pi * (X**2 + Y**2) / 480),
        np.random.default_rng(0).random(X.shape),
    ],
    ids=["plain", "columns", "rows", "both", "readout", "bars", "checks", "zone plate", "noise"],
)
def test_mono_images_are_not_mosaics(pattern, gain):
    for scene in (CHART.mean(axis=2), np.full(X.shape, 0.4)):
        assert not looks_like_mosaic(SimulatedCamera(gain=gain, bits=12).capture(scene * pattern))


def test_photographs_blank_and_tiny_images_are_not_mosaics():
    others = [np.zeros((40, 40)), np.full((40, 40), np.nan), np.eye(3)]
    for image in [photographs.camera(), photographs.brick(), photographs.text(), *others]:
        assert not looks_like_mosaic(image)


def test_real_sensors(data):
    raws = [*data.glob("charts/*bayer16*"), *data.glob("formats/*.dng"), *data.glob("*/*_000.dng")]
    assert len(raws) == 8
    assert all(looks_like_mosaic(read_image(path)) for path in raws)
    (dump,) = data.glob("formats/*.raw")
    assert looks_like_mosaic(read_image(dump, raw=RawLayout(1920, 1080, 12)))
    monos = list_images(data / "emva-ccd/images")[::4] + list_images(data / "classic")
    assert not any(looks_like_mosaic(read_image(path)) for path in monos)
