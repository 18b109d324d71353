"""Edges: whether the confidence is true, and how the outlines compare with Canny's."""

import os
from pathlib import Path

import cv2
import numpy as np

import noisebench as nb
from benchmarks.table import print_table
from noisebench.edges import METHODS, canny, score_edges
from tests.edge_scenes import (
    CAMERAS,
    CONFIDENCES,
    STYLES,
    best_canny_score,
    burst_ratios,
    calibrated_ratios,
    f_score,
)
from tests.simulation import SimulatedCamera

GAINS = 0.03, 0.15, 0.6, 2
SEEDS = range(100, 104)  # None of the scenes on which the method's constants were chosen.
RATIO_COLUMNS = [f"`{method}` {each:.1%}" for method in METHODS for each in CONFIDENCES]


def simulated_confidence():
    print("Flat pixels marked over the promised share; calibrated from 24 frames of a chart.\n")
    rows = []
    for name, settings in CAMERAS.items():
        ratios = calibrated_ratios(settings, METHODS, frames=24, tests=8, size=(640, 480))
        rows.append([name, *(f"{ratio:.2f}" for ratio in ratios)])
    print_table(["Simulated camera", *RATIO_COLUMNS], rows)


def real_confidence(data):
    print("The same on real frames that the calibration did not see.\n")
    patches = [each for method in METHODS for each in burst_ratios(data, method)]
    rows = [
        ["Chart at ISO 3200, clean patches", *(f"{each.mean():.2f}" for each in patches)],
        ["The same, worst patch", *(f"{each.max():.2f}" for each in patches)],
        ["Raw mosaic, no chart", *(f"{each:.2f}" for each in raw_ratios(data / "dng-burst"))],
    ]
    print_table(["Real camera", *RATIO_COLUMNS], rows)


def raw_ratios(folder):
    """Calibrated on four frames, and counted on the rest in the flatter half of their mean."""
    with nb.open_source(folder) as source:
        frames = list(source)
    with nb.open_source(folder) as source:
        profile = nb.calibrate(source, count=4)
    scene = cv2.GaussianBlur(np.mean(frames[:4], axis=0), (0, 0), 3)
    steepness = cv2.dilate(np.hypot(*np.gradient(scene)), np.ones((7, 7)))
    flat = steepness < np.median(steepness)
    for method in METHODS:
        scores = [score_edges(frame, profile, method=method) for frame in frames[4:]]
        for confidence in CONFIDENCES:
            marked = [score.at(confidence).significant[flat].mean() for score in scores]
            yield np.mean(marked) / (1 - confidence)


def against_canny():
    print("F-score of `contour` / of Canny tuned per image, and the ratio of their 1 − F.\n")

    def cell(errors):
        ours, theirs = np.mean(errors, axis=0)
        return f"{1 - ours:.3f} / {1 - theirs:.3f} ({ours / theirs:.2f})"

    errors = {
        name: [[errors_on(style, gain, seed) for seed in SEEDS] for gain in GAINS]
        for name, style in STYLES.items()
    }
    errors["**all**"] = np.concatenate(list(errors.values()), axis=1)
    rows = ([name, *map(cell, by_gain)] for name, by_gain in errors.items())
    print_table(["Scenes", *(f"{gain} DN/e" for gain in GAINS)], rows)


def errors_on(style, gain, seed):
    scene, truth = style.draw(seed)
    image, profile = style.photograph(scene, gain, seed)
    ours = f_score(nb.detect_edges(image, profile).mask, truth)
    return 1 - ours, 1 - best_canny_score(image, truth)


def lighting():
    print("F-score as the light falls, with no setting changed.\n")
    scene, truth = STYLES["plain"].draw(SEEDS[0], light_ratio=1)
    camera = SimulatedCamera(gain=0.15)
    profile = nb.Profile.linear(0.15, 1 + 1 / 12, white_level=255, channels=3)
    images = {shade: camera.capture(scene / shade) for shade in (1, 4, 16, 64)}
    settings = [
        {"sigma": sigma, "low": high / 2, "high": high}
        for sigma in (0.7, 1, 1.4, 2, 2.8)
        for high in np.geomspace(3, 80, 14)
    ]
    fixed = [
        max(settings, key=lambda each: f_score(canny(images[shade], **each), truth))
        for shade in (1, 16)
    ]
    rows = []
    for shade, image in images.items():
        masks = [nb.detect_edges(image, profile, method=method).mask for method in METHODS]
        masks += [canny(image, **each) for each in fixed]
        scores = (f"{f_score(mask, truth):.2f}" for mask in masks)
        rows.append([f"1/{shade}", f"{image.mean():.0f}", *scores])
    header = ["Light", "Mean DN", *(f"`{method}`" for method in METHODS)]
    print_table([*header, "Canny set at 1/1", "Canny set at 1/16"], rows)


if __name__ == "__main__":
    simulated_confidence()
    if folder := os.environ.get("NOISEBENCH_DATA"):
        real_confidence(Path(folder))
    against_canny()
    lighting()
