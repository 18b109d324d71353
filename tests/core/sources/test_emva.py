import pytest

from noisebench.errors import NoisebenchError
from noisebench.sources import open_source, write_image
from tests.core.sources.samples import assert_same, noise

FRAMES = noise((4, 6, 8), 4095)
TEXT = """# Bench 3
v 4.0
n 12 8 6
b 5000.0 120.5
i images/shot 0.png
i images/shot 1.png
d 5000.0
i images/shot 2.png
i images/shot 3.png
"""


@pytest.fixture
def descriptor(tmp_path):
    (tmp_path / "images").mkdir()
    for number, frame in enumerate(FRAMES):
        write_image(tmp_path / f"images/shot {number}.png", frame)
    return tmp_path / "EMVA1288_Data.txt"


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n").replace("/", "\\"),
        TEXT.replace("\n", " \n\n\t").replace("b 5000.0 ", "b\t5e3\t").rstrip(),
    ],
)
def test_points_as_any_program_writes_them(descriptor, text):
    descriptor.write_bytes(text.encode())
    for what in (descriptor, descriptor.parent):
        source = open_source(what)
        bright, dark = source.points
        assert (bright[:2], dark[:2]) == ((5000, 120.5), (5000, None))
        assert source.encoding.white_level == 4095
        assert_same(source.read(dark.paths[1]), FRAMES[3])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("v 4.0", "v 9.0", "line 2: version 9.0 is newer"),
        ("n 12", "n 0", "line 3: .*impossible"),
        ("n 12", "n 8", "declares 8×6 at 8 bits"),
        ("8 6", "6 8", "declares 6×8"),
        ("8 6", "99999 99999", "size limit"),
        ("n 12 8 6", "", "without a line"),
        ("120.5", "-1", "line 4: .*impossible"),
        ("120.5", "nan", "line 4: .*impossible"),
        ("120.5", "120,5", "line 4: .*decimal point"),
        ("b 5000.0 120.5", "", "line 5: an image comes before"),
        ("shot 1", "shot 0", "already listed on line 5"),
        ("shot 1", "shot 7", "line 6: .*missing"),
    ],
)
def test_impossible_values_are_refused_by_line(descriptor, old, new, cause):
    descriptor.write_text(TEXT.replace(old, new))
    with pytest.raises(NoisebenchError, match=cause):
        open_source(descriptor)


def test_a_descriptor_cut_anywhere_is_refused(descriptor):
    for length in range(len(TEXT) - 1):
        descriptor.write_text(TEXT[:length])
        with pytest.raises(NoisebenchError, match=r"truncated|empty"):
            open_source(descriptor)


def test_the_reference_set(data):
    source = open_source(data / "emva-ccd")
    assert (source.length, source.encoding.white_level) == (84, 4095)
    assert [len(point.paths) for point in source.points if len(point.paths) > 2] == [8, 8]
