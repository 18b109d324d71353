"""Scenes whose true edges are known, and the scoring of a detector on them."""

from dataclasses import dataclass

import cv2
import numpy as np

from noisebench import Chart, Profile, calibrate, read_image
from noisebench.edges import false_edge_count, score_edges
from tests.simulation import SimulatedCamera, chart_scene


@dataclass(frozen=True)
class Style:
    """One kind of scene: colored shapes and thin bars under a 12:1 gradient of light."""

    contrast: tuple[float, float] = (0.08, 0.3)  # Share of the level, in each channel
    bar_widths: tuple[int, int] = (2, 5)
    blur: float = 0.7
    shapes: int = 14
    radii: tuple[int, int] = (20, 70)
    tinted: bool = False  # Colors multiply what lies below, and do not cover it
    geometric_light: bool = True
    both_sides: bool = False  # The truth holds the pixels on both sides of each boundary
    mono: bool = False
    bits: int = 8

    def draw(self, seed, width=512, height=384, light_ratio=12):
        """Linear RGB from 0 to 1, and the true edges."""
        rng = np.random.default_rng(seed)
        scene = np.full((height, width, 3), 0.6, np.float32)
        for index in range(self.shapes + 6):
            inside = self._outline(rng, width, height, is_bar=index >= self.shapes)
            signs = rng.choice([-1, 1], 1 if self.mono else 3)
            factor = 1 + signs * rng.uniform(*self.contrast, len(signs))
            below = scene[inside] if self.tinted else 0.6
            scene[inside] = below * factor
        across, down = ((np.diff(scene, axis=axis) != 0).any(axis=2) for axis in (1, 0))
        truth = np.zeros((height, width), bool)
        truth[:, :-1] |= across
        truth[:-1] |= down
        if self.both_sides:
            truth[:, 1:] |= across
            truth[1:] |= down
        ramp = (np.geomspace if self.geometric_light else np.linspace)(1 / light_ratio, 1, width)
        scene *= ramp[:, None].astype(np.float32) * 0.9 / max(scene.max(), 0.9)
        return (cv2.GaussianBlur(scene, (0, 0), self.blur) if self.blur else scene), truth

    def _outline(self, rng, width, height, *, is_bar):
        canvas = np.zeros((height, width), np.uint8)
        center, angle = rng.uniform(0, (width, height)), rng.choice([0, 90, rng.uniform(0, 180)])
        size = 2 * rng.uniform(*self.radii, 2)
        if is_bar:
            size = rng.uniform(80, 250), rng.integers(*self.bar_widths, endpoint=True) - 1.0
        kind = 0 if is_bar else rng.integers(3)
        if kind == 1:
            cv2.ellipse(canvas, (center, size, angle), 1, -1)
        else:
            corners = cv2.boxPoints((np.rint(center) + 0.25, size, angle))[: 3 if kind else 4]
            cv2.fillConvexPoly(canvas, np.rint(corners).astype(np.int32), 1)
        return canvas.view(bool)

    def photograph(self, scene, gain, seed):
        """A frame of `scene` and its camera's profile. `gain` is in 8-bit DN per electron."""
        scale = 2 ** (self.bits - 8)
        camera = SimulatedCamera(gain * scale, scale, self.bits, mono=self.mono, seed=seed)
        profile = Profile.linear(
            camera.gain, scale**2 + 1 / 12, white_level=camera.white, channels=1 if self.mono else 3
        )
        return camera.capture(scene), profile


STYLES = {
    "plain": Style(),
    "sharp, wide truth": Style(blur=0, both_sides=True, geometric_light=False, bar_widths=(1, 4)),
    "faint": Style(contrast=(0.04, 0.16), geometric_light=False, bar_widths=(3, 6), blur=1.0),
    "crowded": Style(contrast=(0.1, 0.35), shapes=40, radii=(8, 45), blur=0.8),
    "tinted, 12 bits": Style(contrast=(0.1, 0.25), tinted=True, geometric_light=False, bits=12),
    "mono": Style(contrast=(0.15, 0.4), mono=True, geometric_light=False),
}


def near(edges):
    """Pixels within the tolerance of `edges`: 1.5 pixels reaches the eight neighbors."""
    return cv2.dilate(edges.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)


def f_score(found, truth):
    precision = np.count_nonzero(found & near(truth)) / max(np.count_nonzero(found), 1)
    recall = np.count_nonzero(truth & near(found)) / np.count_nonzero(truth)
    return 2 * precision * recall / max(precision + recall, 1e-12)


def best_canny_score(image, truth):
    """The F-score of color Canny with its σ and both thresholds tuned on the truth.

    It smooths in floating point, which serves it better on faint edges than `canny`'s 8 bits.
    """
    levels = image.astype(np.float32) / image.max()
    best = 0.0
    for sigma in (0.7, 1, 1.4, 2, 2.8, 4):
        smooth = cv2.GaussianBlur(levels, (0, 0), sigma) * 4000
        dx, dy = (cv2.Sobel(smooth, -1, *order).astype(np.int16) for order in ((1, 0), (0, 1)))
        usual = np.median(np.hypot(dx[::4, ::4], dy[::4, ::4]))
        for high in usual * np.geomspace(1.7, 12, 10):
            for low in high * np.array([0.4, 0.6, 0.8]):
                best = max(best, f_score(cv2.Canny(dx, dy, low, high, L2gradient=True) > 0, truth))
    return best


CONFIDENCES = 0.99, 0.999
CAMERAS = {
    "ideal": {},
    "2% PRNU": {"prnu": 0.02},
    "demosaiced": {"demosaic": True},
    "gamma 2.2": {"gamma": 2.2},
    "all three": {"prnu": 0.02, "demosaic": True, "gamma": 2.2},
    "mono, 0.03 DN/e": {"mono": True, "gain": 0.03},
    "Bayer, 12 bits": {"bayer": "GRBG", "bits": 12, "gain": 2, "read_noise": 5, "prnu": 0.01},
}
CLEAN_PATCHES = 2, 3, 5, 8, 10, 14, 15, 17, 20, 21, 22, 23


def calibrated_ratios(settings, methods, *, frames, tests, size):
    """Per method and confidence, flat pixels marked over the promised share, on new frames."""
    camera, (scene, centers) = SimulatedCamera(**settings), chart_scene(*size)
    chart = Chart(centers)
    profile = calibrate(camera.frames(scene, frames), chart=chart, bayer=camera.bayer)
    images = camera.frames(scene, tests)
    for method in methods:
        scores = [score_edges(image, profile, method=method) for image in images]
        for confidence in CONFIDENCES:
            rates = [np.divide(*false_edge_count(s.at(confidence), chart)) for s in scores]
            yield np.mean(rates) / (1 - confidence)


def burst_ratios(data, method):
    """The same per confidence and clean patch, on the last third of the real chart burst."""
    frames = [read_image(path) for path in sorted((data / "chart-burst").glob("*.png"))]
    profile = calibrate(frames[:16])
    table = np.genfromtxt(data / "chart-burst-patches.csv", delimiter=",", names=True, dtype=None)
    boxes = table[np.isin(table["patch"], CLEAN_PATCHES)][["x0", "y0", "size"]]
    scores = [score_edges(frame, profile, method=method) for frame in frames[16:]]
    for confidence in CONFIDENCES:
        marked = np.mean([score.at(confidence).significant for score in scores], axis=0)
        shares = [marked[y : y + size, x : x + size].mean() for x, y, size in boxes]
        yield np.array(shares) / (1 - confidence)
