"""Accuracy of `estimate`, beside the paper's method and scikit-image's `estimate_sigma`."""

import os
from pathlib import Path

import cv2
import numpy as np
import skimage.data
from skimage.restoration import estimate_sigma

import noisebench as nb
from benchmarks.table import print_table
from noisebench.image.channels import planes
from tests.simulation import SimulatedCamera

DATA = Path(os.environ["NOISEBENCH_DATA"])
BUNDLED = Path(skimage.data.__file__).parent


def named(folder, names):
    return [folder / name for name in names.split()]


TUNED = [
    *named(BUNDLED, "astronaut.png camera.png coffee.png grass.png brick.png motorcycle_left.png"),
    *named(DATA / "classic", "barbara512.png"),
    *named(DATA / "charts", "oycq_iphone_bush.jpg oycq_iphone_road.jpg plantcv_seedhead-rgb.jpg"),
    *named(DATA / "charts", "macduff_below_fishbox.jpg jarrelscy_IMG_20140613_203444.jpg"),
    *named(BUNDLED, "chelsea.png rocket.jpg retina.jpg coins.png ihc.png moon.png gravel.png"),
    *named(BUNDLED, "hubble_deep_field.jpg"),
    *named(DATA / "classic", "boat512.png"),
    *named(DATA / "charts", "card18_2.png card18_4.png oycq_cam2_meeting.png seedcounter_cam2.jpg"),
    *named(DATA / "charts", "oycq_iphone_window.jpg oycq_iphone_sun.jpg oycq_iphone_lift.jpg"),
]
HELD_OUT = [
    *named(BUNDLED, "cell.png clock_motion.png page.png text.png"),
    *named(DATA / "classic", "cameraman256.png girl256.bmp"),
    *named(DATA / "charts", "10x_Lab_ISO_100.jpg mindvision_TL84_colorchecker.jpg"),
    *named(DATA / "charts", "oycq_cam2_lift.png oycq_iphone_wallpaper.jpg"),
    *named(DATA / "charts", "plantcv_brassica_multi_rgb_img.jpg plantcv_source2_cut.png"),
    *named(DATA / "charts", "plantcv_colorchecker-classic-mini.jpg plantcv_target_rotated.png"),
]
CAMERAS = {
    "mono 8-bit, 0.03 DN/e": {"mono": True, "gain": 0.03},
    "mono 8-bit, 2 DN/e": {"mono": True, "gain": 2, "read_noise": 2},
    "mono 12-bit, 0.25 DN/e": {"mono": True, "gain": 0.25, "bits": 12, "black": 64},
    "RGB 8-bit, 0.25 DN/e": {"gain": 0.25},
    "RGB 16-bit, 4 DN/e": {"gain": 4, "bits": 16, "read_noise": 15},
    "RGB 8-bit, gamma 2.2": {"gain": 0.1, "gamma": 2.2, "read_noise": 0.3},
    "Bayer 8-bit, 0.3 DN/e": {"gain": 0.3, "bayer": "RGGB"},
    "Bayer 12-bit, 0.5 DN/e": {"gain": 0.5, "bits": 12, "black": 200, "bayer": "GRBG"},
}


def photograph(path, linearized):
    """At most 480×320, blurred as by a lens, as light from 0 to 1."""
    image = cv2.imread(str(path))[..., ::-1].astype(np.float32) / 255
    if image.shape[0] > image.shape[1]:
        image = image.swapaxes(0, 1)
    if image.shape[1] > 700:
        factor = max(480 / image.shape[1], 320 / image.shape[0])
        image = cv2.resize(image, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    image = cv2.GaussianBlur(np.ascontiguousarray(image[:320, :480]), (0, 0), 0.7)
    return 0.02 + 0.85 * image ** (2.2 if linearized else 1)


def compare(image, bayer, truth):
    """Mean relative error of each method over the image's levels, and our intervals' coverage."""
    parts = planes(image[: len(image) // 2 * 2, : image.shape[1] // 2 * 2], bayer)
    levels = np.stack([np.linspace(*np.quantile(p, (0.05, 0.95)), 15) for p in parts], axis=-1)
    true, errors, covered = truth(levels), [], np.nan
    for method in ("auto", "paper"):
        try:
            profile = nb.estimate(image, method=method, bayer=bayer)
        except nb.NoisebenchError:
            errors.append(np.nan)
            continue
        miss = np.abs(profile.variance(levels) - true)
        errors.append(np.mean(miss / true))
        if method == "auto":
            covered = np.mean(miss < 1.96 * profile.variance_error(levels))
    # It gives one σ per channel, so it is only asked for the channel's mean variance.
    means = truth(np.stack([part.ravel()[::7] for part in parts], axis=-1)).mean(axis=0)
    sigmas = np.array([estimate_sigma(part.astype(float)) for part in parts])
    return (*errors, np.mean(np.abs(sigmas**2 / means - 1)), covered)


def photographs():
    for name, options in CAMERAS.items():
        results = []
        for seed, path in enumerate(TUNED + HELD_OUT):
            camera = SimulatedCamera(seed=1000 + seed, **options)
            image = camera.capture(photograph(path, linearized=seed % 2))
            results.append(compare(image, camera.bayer, camera.variance))
        ours, paper, peer, covered = np.transpose(results)
        tuned, held_out = np.split(ours, [len(TUNED)])
        yield (
            name,
            *(f"{np.nanmean(each):.1%}" for each in (tuned, held_out)),
            f"{np.nanmax(ours):.0%}",
            np.isnan(ours).sum(),
            *(f"{np.nanmean(each):.0%}" for each in (covered, paper, peer)),
        )


def bursts():
    for name in ("dng-burst", "chart-burst"):
        with nb.open_source(DATA / name) as source:
            temporal, frames = nb.calibrate(source), list(source)
        results = [compare(frame, temporal.bayer, temporal.variance) for frame in frames[:6]]
        yield name, *(f"{error:.1%}" for error in np.mean(results, axis=0)[:3])


if __name__ == "__main__":
    print(f"Mean variance error on {len(TUNED)} tuned and {len(HELD_OUT)} held-out photographs\n")
    columns = "Camera", "Tuned", "Held out", "Worst", "Refused", "In 95% interval"
    print_table((*columns, "`paper`", "`estimate_sigma`"), photographs())
    print("Single frames against the temporal calibration of their burst\n")
    print_table(("Frames", "Default", "`paper`", "`estimate_sigma`"), bursts())
