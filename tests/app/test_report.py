import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from noisebench.export.check import check_reference
from noisebench.image.encoding import Picture
from noisebench.model.capture import Capture, Labels
from noisebench.model.findings import Finding
from noisebench_app.report import write_report
from tests.profiles import curved, measured
from tests.simulation import SimulatedCamera, chart_scene

pytestmark = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")


def pages(path):
    text = subprocess.check_output(["pdftotext", "-layout", path, "-"], encoding="utf-8")
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


def test_the_report_gives_labels_as_typed_figures_and_the_verdict(qapp, tmp_path):
    labels = Labels(camera="Cam <i>1", serial_number="SN-7", operator="R&D", notes="<b>x =1+1")
    profile = measured(gain=0.35).replace(labels=labels)
    picture = Picture(SimulatedCamera().capture(chart_scene()[0]))
    verdict = check_reference(profile, measured())
    write_report(profile, tmp_path / "report.pdf", picture=picture, verdict=verdict)
    first, second = pages(tmp_path / "report.pdf")
    for expected in ("Cam <i>1", "SN-7", "R&D", "<b>x =1+1", "Verdict: FAIL", "R 0.3"):
        assert expected in first
    assert "not measured" in second


def test_many_findings_still_fit_two_pages(qapp, tmp_path):
    findings = [
        Finding(kind=f"fault {n}", severity="warning", message="Seen. " * 22, remedy="Mend. " * 14)
        for n in range(12)
    ]
    write_report(measured().replace(findings=findings), tmp_path / "report.pdf")
    text = pages(tmp_path / "report.pdf")
    assert len(text) == 2
    assert "Fault 11" in " ".join(text)
    assert "WITH WARNINGS" in text[0]


def test_a_curve_is_given_in_figures_and_settings_with_their_units(qapp, tmp_path):
    capture = Capture(settings={"exposure": 5.0}, units={"exposure": "ms"})
    write_report(curved().replace(capture=capture), tmp_path / "report.pdf")
    first = pages(tmp_path / "report.pdf")[0]
    level, variance = map(float, re.search(r"At ([\d.]+) .*?\(DN\) [RY] ([\d.]+)", first).groups())
    assert variance == pytest.approx(curved().variance(curved().gray(level))[0], rel=0.02)
    assert "exposure 5 ms" in first


def test_a_worker_thread_can_write_it(tmp_path):
    with ThreadPoolExecutor(1) as worker:
        worker.submit(write_report, curved(), tmp_path / "report.pdf").result()
    assert "The line does not hold" in pages(tmp_path / "report.pdf")[0]
