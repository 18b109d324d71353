import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import noisebench as nb
from noisebench.image.encoding import Encoding, Picture
from noisebench.model.capture import Labels
from tests.profiles import measured

IDEAL = nb.Profile.linear(0.5, 2, white_level=1023, channels=3)


@pytest.fixture
def saved(tmp_path):
    measured().replace(labels=Labels(notes='Größe "1"\n=1+1')).save(tmp_path / "camera.json")
    return tmp_path / "camera.json"


def test_the_library_imports_no_qt():
    code = "import sys; from noisebench import *; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_an_ideal_camera_has_the_stated_variance():
    levels = np.arange(24).reshape(2, 4, 3)
    assert IDEAL.channels == ("R", "G", "B")
    assert np.array_equal(IDEAL.variance(levels), 0.5 * levels + 2)


@given(st.floats(0.001, 9), st.floats(-0.2, 99), st.floats(-1e3, 1e5))
def test_variance_is_always_positive(slope, intercept, level):
    profile = nb.Profile.linear(slope, intercept, white_level=255, channels=1)
    assert profile.variance([level])[0] > 0


@pytest.mark.parametrize("line", [(-1, 300), (0, -1), (np.nan, 1)])
def test_an_impossible_camera_is_refused(line):
    with pytest.raises(nb.NoisebenchError, match="not a possible camera"):
        nb.Profile.linear(*line, white_level=255, channels=1)


def test_a_saved_profile_opens_whole(saved):
    loaded = nb.Profile.load(saved)
    assert loaded.replace(labels=Labels()) == measured()
    assert loaded.labels.notes == 'Größe "1"\n=1+1'


def test_notepad_changes_nothing(saved):
    before = nb.Profile.load(saved)
    saved.write_bytes(b"\xef\xbb\xbf" + saved.read_bytes().replace(b"\n", b"\r\n"))
    assert nb.Profile.load(saved) == before


def test_a_truncated_profile_is_refused(saved):
    saved.write_bytes(saved.read_bytes()[:900])
    with pytest.raises(nb.NoisebenchError, match="truncated"):
        nb.Profile.load(saved)


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (["version"], 2, "newer"),
        (["format"], "other", "not a Noisebench profile"),
        (["white_level"], -1, "white_level is -1"),
        (["black_level"], 300, "black level"),
        (["bayer"], "RGGB", "channels"),
        (["noise", 0, "slope"], float("nan"), "noise.0.slope"),
        (["noise", 0, "slope"], -0.2, "negative slope"),
        (["noise", 0, "slope"], 1e300, "more noise"),
        (["noise", 0, "slope"], True, "noise.0.slope"),
        (["noise", 0, "intercept"], -1e4, "no variance"),
        (["noise", 0, "slop"], 1, "noise.0.slop"),
        (["patches", 0, "number"], 25, "number"),
    ],
)
def test_impossible_values_are_refused_by_name(saved, place, value, cause):
    content = node = json.loads(saved.read_bytes())
    for key in place[:-1]:
        node = node[key]
    node[place[-1]] = value
    saved.write_text(json.dumps(content))
    with pytest.raises(nb.NoisebenchError, match=cause):
        nb.Profile.load(saved)


def test_the_published_schema_is_the_codes_and_holds_for_a_saved_profile(saved):
    schema = json.loads((Path(__file__).parents[3] / "resources/profile.schema.json").read_bytes())
    assert schema == nb.Profile.model_json_schema(), "run packaging/schema.py"
    jsonschema.validate(json.loads(saved.read_bytes()), schema)


def test_other_channels_and_brighter_images_are_refused_naming_both():
    with pytest.raises(nb.NoisebenchError, match=r"Y .* R, G, B"):
        IDEAL.fit_to(Picture(np.zeros((4, 4), np.uint16)))
    with pytest.raises(nb.NoisebenchError, match=r"4000.*1023"):
        IDEAL.fit_to(Picture(np.full((4, 4, 3), 4000, np.uint16)))


def test_an_inferred_white_level_gives_way():
    inferred = IDEAL.replace(white_level_inferred=True, black_level=None)
    bright = np.full((4, 4, 3), 4001, np.uint16)
    assert inferred.fit_to(Picture(bright)) == (None, 0, 4095)
    assert inferred.fit_to(Picture(bright, Encoding(None, 64, 16383))) == (None, 64, 16383)


def test_a_noiseless_camera_still_rounds():
    assert nb.Profile.linear(0, 0, white_level=255, channels=1).variance([100]) == 1 / 12
