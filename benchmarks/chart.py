"""The chart finder beside OpenCV's, on real photographs, on harder copies, and on look-alikes.

NOISEBENCH_DATA names the folder of real captures. Its patch centers are model-labelled.
"""

import json
import os
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from benchmarks.table import print_table
from noisebench.chart import Chart, find_chart
from noisebench.image.display import to_display
from noisebench.image.encoding import Encoding
from noisebench.sources import read_image
from tests.core.chart.scenes import HARDSHIPS, LOOK_ALIKES, add_noise, card, view, worst_error

TOLERANCE = 0.3  # Of the pitch, for every one of the 24 centers.
SEED = 5


def ours(image, bayer):
    chart = find_chart(image, bayer=bayer)
    return chart and chart.centers


def opencv(image, bayer):
    """`cv2.mcc` takes only 8-bit color, so it gets the picture that the window would show."""
    detector = cv2.mcc.CCheckerDetector.create()
    detector.setColorChartType(cv2.mcc.MCC24)
    shown = cv2.cvtColor(to_display(image, Encoding(bayer)), cv2.COLOR_RGB2BGR)
    if not detector.process(shown, 1):
        return None
    return np.reshape(detector.getBestColorChecker().getColorCharts(), (24, 4, 2)).mean(axis=1)


def score(finder, cases):
    """How often each outcome came, and the CPU seconds spent."""
    outcomes, start = Counter(), time.process_time()
    for image, bayer, centers in cases:
        found = finder(image, bayer)
        if found is None:
            outcomes["none"] += 1
        else:
            right = centers is not None and worst_error(found, centers) < TOLERANCE
            outcomes["right" if right else "wrong"] += 1
    return outcomes, time.process_time() - start


def read_photographs():
    folder = Path(os.environ["NOISEBENCH_DATA"]) / "charts"
    return [
        (read_image(folder / name), label["bayer"], label["centers"] and np.array(label["centers"]))
        for name, label in json.loads((folder / "truth.json").read_text()).items()
    ]


def with_chart(photographs, rng):
    yield "As photographed", photographs
    shown = [(to_display(image, Encoding(bayer)), centers) for image, bayer, centers in photographs]

    def views(**options):
        return [view(image, centers, rng, **options) for image, centers in shown]

    sets = {"Turned, half of them mirrored": views(), "Tilted 60°": views(tilt=60)}
    sets["10 px from patch to patch"] = views(pitch=10)
    for name, spoil in HARDSHIPS.items():
        sets[name[0].upper() + name[1:]] = [spoil(*seen, rng) for seen in views()]
    for name, cases in sets.items():
        yield name, [(image, None, centers) for image, centers in cases]


def without_chart(photographs, rng):
    yield "Photographs with no chart", [case for case in photographs if case[2] is None]
    painted = [
        (cv2.fillConvexPoly(image.copy(), np.int32(Chart(centers).corners), (90,) * 3), bayer, None)
        for image, bayer, centers in photographs
        if centers is not None
    ]
    yield "Photographs with the chart painted out", painted
    cards = [card(colors(rng)) for colors in LOOK_ALIKES.values() for _ in range(10)]
    images = [add_noise(view(*drawn, rng)[0], 2, rng) for drawn in cards]
    yield "Drawn look-alikes", [(image, None, None) for image in images]
    yield "Drawn look-alikes, mono", [(image[..., 1], None, None) for image in images]


def compare(sets, outcomes):
    for name, cases in sets:
        (our, our_time), (their, their_time) = score(ours, cases), score(opencv, cases)
        counts = [" / ".join(str(tally[key]) for key in outcomes) for tally in (our, their)]
        yield name, len(cases), *counts, f"{their_time / our_time:.1f}×"


def main():
    photographs, rng = read_photographs(), np.random.default_rng(SEED)
    charts = [case for case in photographs if case[2] is not None]
    print_table(
        ["With a chart", "Images", "Right / wrong / missed", "`cv2.mcc`", "Speed-up"],
        compare(with_chart(charts, rng), ("right", "wrong", "none")),
    )
    print_table(
        ["With no chart", "Images", "False finds", "`cv2.mcc`", "Speed-up"],
        compare(without_chart(photographs, rng), ("wrong",)),
    )


if __name__ == "__main__":
    main()
