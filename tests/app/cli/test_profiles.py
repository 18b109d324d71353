from pathlib import Path

import numpy as np
import pytest

from noisebench.image.channels import MOSAIC
from noisebench.sources import write_image
from tests.profiles import stated


@pytest.fixture(autouse=True)
def profiles(noisebench):
    for name, slope in {"golden": 0.5, "good": 0.51, "close": 0.548, "noisy": 0.7}.items():
        stated(slope, 0.01).save(f"{name}.json")
    Path("limits.toml").write_text("slope.max = 0.548")


@pytest.mark.parametrize("standard", ["--reference golden.json", "--limits limits.toml"])
@pytest.mark.parametrize(
    ("name", "code", "word"), [("good", 0, "PASS"), ("noisy", 1, "FAIL"), ("close", 2, "longer")]
)
def test_check_answers_with_its_exit_code(noisebench, standard, name, code, word):
    result = noisebench(f"check {name}.json {standard}")
    assert (result.code, word in result.out) == (code, True)


@pytest.mark.parametrize(
    ("target", "start"),
    [("out.PDF", b"%PDF"), ("out.yml", b"%YAML"), ("out.txt --format yml", b"%YAML")],
)
def test_export_chooses_by_suffix_or_by_name(noisebench, qapp, target, start):
    assert noisebench(f"export golden.json -o {target}").code == 0
    assert Path(target.split()[0]).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("show missing.json", "missing.json"),
        ("show limits.toml", "not valid JSON"),
        ("check good.json", "--reference"),
        ("export golden.json -o golden.json --format yml", "also an input"),
        ("export golden.json -o out.xls", ".pdf"),
        ("export golden.json -o out.dng", "black level"),
    ],
)
def test_bad_input_is_refused_with_its_cause(refusal, command, cause):
    assert cause in refusal(command)


def test_a_mosaics_report_takes_an_rgb_photograph(noisebench, qapp):
    noise = tuple(stated().noise[0].replace(name=name) for name in MOSAIC)
    stated().replace(bayer="RGGB", noise=noise).save("raw.json")
    write_image("bench.png", np.full((60, 80, 3), (90, 120, 150), np.uint8))
    assert noisebench("export raw.json --picture bench.png -o out.pdf").code == 0
