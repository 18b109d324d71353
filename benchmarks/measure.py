"""Accuracy of `calibrate`, beside the estimator of Hwang et al. (2007), eq. 5-10, as printed."""

import csv
import os
from pathlib import Path

import cv2
import numpy as np

import noisebench as nb
from benchmarks.table import print_table
from noisebench.model.intervals import Z95
from tests.bench import EVERY_FAULT, WORKING, Bench, textured_scene, worst_error
from tests.simulation import SimulatedCamera, chart_scene

CLEAN_PATCHES = 2, 3, 5, 8, 10, 14, 15, 17, 20, 21, 22, 23
DEEP = {"bits": 12, "gain": 1.0, "read_noise": 3.0}
GAMMA = {"gamma": 2.2, "gain": 0.01, "read_noise": 0.05}


def printed_error(frames, centers, camera, truth):
    """Worst error of eq. 5-10 over 40×40 patches, with an ordinary least-squares line."""
    stack = np.array(frames)
    boxes = [stack[:, y - 20 : y + 20, x - 20 : x + 20] for x, y in centers.astype(int)]
    boxes = np.array(boxes, float).reshape(24, len(stack), 1600, -1)
    means, mus = boxes.mean(axis=(1, 2)), np.diff(boxes, axis=1).var(axis=(1, 2)) / 2
    levels = WORKING * (camera.white << camera.shift)
    lines = [np.polyval(np.polyfit(x, y, 1), levels) for x, y in zip(means.T, mus.T, strict=True)]
    return np.abs(lines / truth(levels) - 1).max()


def conditions():
    scene, centers = chart_scene()
    names = {
        "flicker": "3% flicker",
        "bands": "3% bands",
        "drift": "8% drift",
        "repeats": "30% repeated frames",
        "blinking": "0.2% blinking pixels",
        "exposure": "1.6× overexposure",
        "shake": "0.4 px vibration",
    }
    cases = {"Clean": {}} | {names[key]: {key: size} for key, size in EVERY_FAULT.items()}
    cases |= {"All of these": EVERY_FAULT, "Temporal smoothing 0.5, 64 frames": {"smoothing": 0.5}}
    for seed, (name, faults) in enumerate(cases.items()):
        camera, bench = SimulatedCamera(seed=seed, black=4), Bench(seed=seed, **faults)
        frames = bench.frames(camera, scene, 64 if bench.smoothing else 32)
        profile, truth = nb.calibrate(frames), bench.truth(camera)
        errors = printed_error(frames, centers, camera, truth), worst_error(profile, truth)
        kinds = ", ".join(finding.kind for finding in profile.findings) or "none"
        yield name, *(f"{error:.1%}" for error in errors), kinds


def cameras():
    chart, texture = chart_scene()[0], textured_scene()
    cases = [
        ("12-bit mono, black level 64", DEEP | {"mono": True, "black": 64}, {}, chart, 32),
        ("12-bit RGB shifted into 16", DEEP | {"shift": 4}, {}, chart, 32),
        ("12-bit Bayer", DEEP | {"bayer": "GRBG", "black": 256}, {}, chart, 32),
        ("Gamma 2.2", GAMMA, {}, chart, 32),
        ("Row noise and 2% PRNU", DEEP | {"mono": True, "prnu": 0.02}, {"row_noise": 8}, chart, 32),
        ("Noise under 1 DN", {"mono": True, "gain": 0.003, "read_noise": 0.4}, {}, chart, 32),
        ("No chart", {}, {}, texture, 32),
        ("No chart, no flat area, every fault", {}, EVERY_FAULT, texture, 32),
        ("No chart, two raw frames", DEEP | {"bayer": "RGGB", "black": 64}, {}, texture, 2),
    ]
    for seed, (name, settings, faults, scene, count) in enumerate(cases):
        camera, bench = SimulatedCamera(seed=seed, **settings), Bench(seed=seed, **faults)
        profile = nb.calibrate(bench.frames(camera, scene, count), bayer=camera.bayer)
        yield name, f"{worst_error(profile, bench.truth(camera)):.1%}"


def coverage(runs=100):
    """How often the 95% interval holds the truth, at 10%, 40% and 75% of the range."""
    chart = chart_scene(240, 180)[0].mean(axis=2)
    texture = cv2.resize(textured_scene(), (160, 120))[..., 1]
    cases = [
        ("Chart, 16 frames", {}, {}, chart, 16),
        ("No chart, 2 frames", DEEP, {}, texture, 2),
        ("4 DN/e, 8 frames", {"gain": 4, "black": 8}, {}, chart, 8),
        ("Flicker and bands, 16 frames", DEEP, {"flicker": 0.03, "bands": 0.03}, chart, 16),
        ("Temporal smoothing, 32 frames", DEEP, {"smoothing": 0.5}, texture, 32),
        ("Gamma 2.2, 16 frames", GAMMA, {}, texture**2, 16),
    ]
    for name, settings, faults, scene, count in cases:
        held = []
        for seed in range(runs):
            camera, bench = SimulatedCamera(seed=seed, **settings), Bench(seed=seed, **faults)
            profile = nb.calibrate(bench.frames(camera, scene, count))
            levels = np.array([0.1, 0.4, 0.75]) * camera.white
            miss = np.abs(profile.variance(levels) - bench.truth(camera)(levels))
            held.append(miss <= Z95 * profile.variance_error(levels))
        yield name, f"{np.mean(held):.0%}"


def real_captures(data):
    def summary(ratios):
        errors = np.abs(np.array(ratios) - 1)
        return f"{errors.mean():.1%}", f"{errors.max():.1%}"

    def measured(name, **options):
        with nb.open_source(data / name) as source:
            return nb.calibrate(source, **options)

    profile = measured("chart-burst")
    rows = csv.DictReader((data / "chart-burst-patches.csv").read_text().splitlines())
    rows = [row for row in rows if int(row["patch"]) in CLEAN_PATCHES]
    means, variances = (
        np.array([[float(row[f"{column}_{name}"]) for name in "RGB"] for row in rows])
        for column in ("mean", "tvar")
    )
    table = [[c.variance for c in profile.patches[n - 1].channels] for n in CLEAN_PATCHES]
    yield "Tone-curved chart, 24 frames: patch table", *summary(table / variances)
    yield "The same: curve at the patches' colors", *summary(profile.variance(means) / variances)

    for count in (6, 2):
        profile = measured("dng-burst", count=count)
        levels = np.transpose([np.linspace(*channel.measured, 9) for channel in profile.noise])
        ratios = profile.variance(levels) / (0.0896 * (levels - 60) + 0.28)
        yield f"Raw IMX296, no chart, {count} frames", *summary(ratios)

    ratios = []
    with nb.open_source(data / "emva-ccd" / "EMVA1288_Data.txt") as source:
        for point in source.points:
            pair = [source.read(path) for path in point.paths[:2]]
            if point.photons and pair[0].max() < source.encoding.white_level:
                half_difference = np.var(pair[0] - pair[1].astype(float)) / 2
                ratios.append(nb.calibrate(pair).variance(pair[0].mean()) / half_difference)
    yield f"CCD flat fields, {len(ratios)} pairs", *summary(ratios)


def main():
    print_table(["Bench condition", "As printed", "Noisebench", "Findings"], conditions())
    print_table(["Camera and scene", "Worst error"], cameras())
    print_table(["100 seeded runs of", "Truth inside the 95% interval"], coverage())
    if data := os.environ.get("NOISEBENCH_DATA"):
        print_table(["Real capture", "Mean error", "Worst error"], real_captures(Path(data)))


if __name__ == "__main__":
    main()
