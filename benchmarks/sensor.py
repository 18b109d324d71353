"""EMVA-style figures against published values and against a simulated sensor's truth."""

import os
import tempfile
from pathlib import Path

import noisebench as nb
from benchmarks.table import print_table
from noisebench.measure.sensor import calibrate_emva
from noisebench.model.sensor import FIGURES
from tests.sensors import Sensor

PUBLISHED = {
    "gain_dn_per_e": 0.28077,
    "dark_noise_dn": 3.0734,
    "saturation_e": 13_973,
    "prnu": 0.00433,
}


def compare(descriptor, truth, heading):
    with nb.open_source(descriptor) as source:
        (figures,) = calibrate_emva(source).sensor
    rows = [
        (
            FIGURES[name][0],
            figures.describe(name),
            f"{value:.3%}" if name == "prnu" else f"{value:,.5g}",
            f"{getattr(figures, name).value / value - 1:+.1%}",
        )
        for name, value in truth.items()
    ]
    print_table(("Figure", "Measured", heading, "Difference"), rows)


if __name__ == "__main__":
    print("Every third level of EMVA's reference set 001\n")
    folder = Path(os.environ["NOISEBENCH_DATA"]) / "emva-ccd"
    compare(folder / "EMVA1288_Data.txt", PUBLISHED, "Published for all 50")
    print("A simulated set of 50 levels\n")
    sensor = Sensor(shape=(240, 320))
    truth = {
        "gain_dn_per_e": sensor.gain,
        "read_noise_e": sensor.read_noise,
        "dsnu_e": sensor.dsnu,
        "saturation_e": (4095 - sensor.black) / sensor.gain,
        "prnu": sensor.prnu,
    }
    with tempfile.TemporaryDirectory() as temporary:
        compare(sensor.emva_set(Path(temporary)), truth, "True")
