"""Tone mapping: the paper's experiments, and what the defaults gain over it.

Photographs come from scikit-image. The paper's kind of images, the OpenEXR files and the real
bursts are read from NOISEBENCH_DATA; their tables are left out without it.
"""

import os
import time
import tracemalloc
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import skimage.data
from skimage.restoration import denoise_nl_means

import noisebench as nb
from benchmarks.table import print_table
from noisebench.tone import histogram, psnr

SIGMAS = (3, 8, 16)
STRENGTHS = (0.5, 0.7, 0.9, 1.2, 1.6, 2.2)
"""Tried for non-local means, as multiples of the error in its input."""
GAMMA = nb.Gamma(3)


class Trial:
    """A clean image with the paper's noise on it: Gaussian, rounded and clipped."""

    def __init__(self, clean, sigma, curve=GAMMA, white=255):
        self.clean, self.curve, self.reference = clean, curve, curve(clean / white)
        noise = np.random.default_rng(int(clean.sum()) + sigma).normal(0, sigma, clean.shape)
        self.noisy = np.rint(clean + noise).clip(0, white).astype(clean.dtype)
        channels = 3 if clean.ndim == 3 else 1
        self.profile = nb.Profile.linear(0, sigma**2 + 1 / 12, white_level=white, channels=channels)
        self.prior = histogram(clean, self.profile)

    def toned(self, **options):
        return nb.tone_map(self.noisy, self.profile, self.curve, dtype=np.float32, **options)

    def score(self, **options):
        return psnr(self.toned(**options), self.reference)

    def both_scores(self, **options):
        toned = self.toned(**options)
        by_variance = psnr(toned, self.reference, ignore_bias=True)
        return f"{by_variance:.1f} / {psnr(toned, self.reference):.1f}"

    def papers_best(self):
        """NBC2 with the clean histogram, then the better of two NLMs at its best strength."""
        toned = self.toned(prior=self.prior)
        error = 10 ** (-psnr(toned, self.reference) / 20)
        stored, axis = np.rint(toned * 255).astype(np.uint8), 2 if toned.ndim == 3 else None
        results = [toned]
        for strength in STRENGTHS:
            results.append(cv2.fastNlMeansDenoising(stored, None, 255 * error * strength))
            results.append(denoise_nl_means(toned, 5, 6, error * strength, channel_axis=axis))
        return max(psnr(result, self.reference) for result in results)


def stretched(image, white=255):
    low, high = float(image.min()), float(image.max())
    levels = np.rint((image.astype(float) - low) / (high - low) * white)
    return levels.astype(np.uint8 if white == 255 else np.uint16)


def photographs():
    """The denoiser was not tuned on these. The dark ones are linear and underexposed."""
    gray = ("moon", "brick", "text", "coins", "cell", "clock", "gravel", "shepp_logan_phantom")
    color = ("chelsea", "coffee", "rocket", "retina", "immunohistochemistry")
    for name in (*gray, *color):
        image = getattr(skimage.data, name)()
        shrink = min(1, 256 / min(image.shape[:2]))
        image = stretched(
            cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        )
        kind = "gray" if name in gray else "color"
        yield kind, image
        if name in ("moon", "coins", "cell", "chelsea", "coffee", "rocket"):
            yield f"{kind}, near black", np.rint((image / 255) ** 2.2 * 64).astype(np.uint8)


def papers_experiments(data):
    classic = {
        path.stem.rstrip("0123456789").title(): stretched(cv2.imread(path, cv2.IMREAD_GRAYSCALE))
        for path in sorted((data / "classic").iterdir())
    }
    in_the_text = {
        ("Cameraman", 8, 1): "plain 30.3, NBC2 31.6",
        ("Girl", 8, 3): "plain 27.2, NBC1 28.0, NLM 28.6, NBC1+NLM 30.8, NBC2+NLM 30.9",
        ("Boat", 3, 3): "no significant effect",
        ("Barbara", 3, 3): "no significant effect",
        ("Cameraman", 16, 3): "the largest gain",
    }
    settings = [("Cameraman", 8, gamma) for gamma in (1, 2, 3, 4, 5)]
    settings += [("Cameraman", sigma, 3) for sigma in (3, 12, 16)]
    settings += [(name, sigma, 3) for name in ("Girl", "Boat", "Barbara") for sigma in SIGMAS]
    trials = {key: Trial(classic[key[0]], key[1], nb.Gamma(key[2])) for key in settings}
    for name in ("Desk", "Garden"):
        light = nb.read_image(data / "exr" / f"{name}.exr").clip(0)
        trials[f"{name}, 12-bit EXR", 8, 3] = Trial(stretched(light, 4095), 8, white=4095)

    def row(key, trial):
        methods = [
            {"compensation": compensation, "prior": trial.prior, "denoise": denoise}
            for denoise in (False, "nlm")
            for compensation in ("none", "scaled", "bayes")
        ]
        scores = [trial.both_scores(**method) for method in (*methods, {}, {"denoise": True})]
        return *key, *scores, in_the_text.get(key, "")

    print("The paper's experiments. PSNR in dB: by eq. 25 / ordinary.\n")
    methods = ["Plain", "NBC1", "NBC2", "NLM", "NBC1+NLM", "NBC2+NLM", "Default", "`denoise=True`"]
    print_table(
        ["Image", "σ", "γ", *methods, "In the paper"], (row(*item) for item in trials.items())
    )


def unseen_photographs():
    scores = {}
    for kind, image in photographs():
        for sigma in SIGMAS:
            trial = Trial(image, sigma)
            default = trial.score()
            gains = (
                default - trial.score(compensation="none"),
                default - trial.score(prior=trial.prior),
                trial.score(denoise=True) - trial.papers_best(),
            )
            for group in (kind, f"σ = {sigma}", "all"):
                scores.setdefault(group, []).append(gains)
    print("Photographs at γ = 3. Gain in ordinary PSNR, dB: mean (least).\n")
    versus = ["Default over plain", "Default over clean histogram", "Denoised over paper's best"]
    groups = sorted(scores, key=lambda group: (group == "all", group[0] == "σ", len(group)))
    print_table(
        ["Images", "Cases", *versus],
        (
            [group, len(scores[group])]
            + [f"{each.mean():+.2f} ({each.min():+.2f})" for each in np.transpose(scores[group])]
            for group in groups
        ),
    )


def real_cameras(data):
    rows = []
    for name in ("chart-burst", "dng-burst"):
        with nb.open_source(data / name) as source:
            frames, declared = list(source), source.encoding
        frame = frames.pop(len(frames) // 2)
        profile = nb.calibrate(frames, **vars(declared))
        average = np.mean(frames, axis=0, dtype=np.float32)
        methods = [{"compensation": "none"}, {"compensation": "scaled"}, {}]
        methods += [{"prior": histogram(average, profile)}, {"denoise": "nlm"}, {"denoise": True}]
        for curve in (nb.Gamma(1), GAMMA):
            reference = nb.tone_map(average, profile, curve, compensation="none")
            toned = (nb.tone_map(frame, profile, curve, dtype="f4", **each) for each in methods)
            rows.append([name, curve.gamma, *(f"{psnr(each, reference):.2f}" for each in toned)])
    print("One real frame against the average of the others. Ordinary PSNR, dB.\n")
    methods = ["Plain", "NBC1", "Default", "Average as prior", "NBC2+NLM", "`denoise=True`"]
    print_table(["Burst", "γ", *methods], rows)


def memory():
    tile = Trial(stretched(skimage.data.coffee(), 65535), 300, white=65535)
    image = np.tile(tile.noisy, (10, 10, 1))
    rows = []
    for denoise in (False, True):
        tracemalloc.start()
        toned = nb.tone_map(image, tile.profile, GAMMA, denoise=denoise)
        rows.append([denoise, f"{(tracemalloc.get_traced_memory()[1] - toned.nbytes) / 1e6:.0f}"])
        tracemalloc.stop()
    print("Peak memory for 24 MP of 16-bit RGB, beyond the input and the output.\n")
    print_table(["`denoise`", "MB"], rows)


def speed():
    def milliseconds(job, runs):
        times = []
        for _ in range(runs):
            start = time.process_time()
            job()
            times.append(1e3 * (time.process_time() - start))
        return min(times)

    color = Trial(cv2.resize(skimage.data.coffee(), (1920, 1080)), 8)
    gray = Trial(color.clean[..., 1], 8)
    linear, peer = color.noisy / np.float32(255), cv2.createTonemap(3)
    jobs = [
        ("RGB", color, False, "createTonemap", lambda: peer.process(linear)),
        ("Gray, denoised", gray, True, "NLM", lambda: cv2.fastNlMeansDenoising(gray.noisy)),
        ("RGB, denoised", color, True, "NLM", lambda: cv2.fastNlMeansDenoisingColored(color.noisy)),
    ]
    rows = []
    for name, trial, denoise, peer_name, peer_job in jobs:
        runs = 2 if denoise else 20
        ours = partial(nb.tone_map, trial.noisy, trial.profile, GAMMA, denoise=denoise)
        mine, theirs = milliseconds(ours, runs), milliseconds(peer_job, runs)
        rows.append([name, f"{mine:.1f}", peer_name, f"{theirs:.1f}", f"{theirs / mine:.1f}×"])
    print("CPU time at 1080p, 8 bits.\n")
    print_table(["Job", "ms", "OpenCV", "ms", "Faster by"], rows)


if __name__ == "__main__":
    if folder := os.environ.get("NOISEBENCH_DATA"):
        papers_experiments(Path(folder))
        real_cameras(Path(folder))
    unseen_photographs()
    memory()
    speed()
