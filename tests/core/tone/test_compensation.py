"""The paper's equations, written out densely with SciPy, and what the estimated prior achieves."""

from functools import partial

import numpy as np
import pytest
from scipy.stats import norm

import noisebench as nb
from noisebench.tone import ToneMapper, histogram, psnr
from tests.core.tone.scenes import decibels, gaussian, photograph, profile_of, with_noise
from tests.simulation import SimulatedCamera

LEVELS = np.arange(256)
RAMP = LEVELS.astype(np.uint8)[None]
CURVE = nb.Gamma(3)
toned = partial(nb.tone_map, dtype=float)


def likelihood(sigma):
    """P(observed | clean) as [observed, clean]: eq. 7, rounded, with what clips at the ends."""
    edges = np.r_[-np.inf, LEVELS[1:] - 0.5, np.inf]
    return np.diff(norm.cdf(edges[:, None], LEVELS, sigma), axis=0)


@pytest.mark.parametrize("curve", [CURVE, nb.Log(), nb.Hill(0.3, 2)])
@pytest.mark.parametrize(("gain", "black"), [(0, 0), (0.3, 0), (0.3, 16)])
def test_nbc2_is_equation_23(curve, gain, black):
    camera = SimulatedCamera(gain=gain, read_noise=6, black=black, mono=True)
    prior = np.random.default_rng(0).uniform(0.1, 1, 256) * (black <= LEVELS)
    f = curve(np.clip((LEVELS - black) / (255 - black), 0, 1))
    joint = likelihood(np.sqrt(36 + gain * np.maximum(LEVELS - black, 0))) * prior
    h = (joint * (f[:, None] - f)).sum(axis=1) / joint.sum(axis=1)
    result = toned(RAMP, profile_of(camera), curve, prior=prior)
    np.testing.assert_allclose(result[0], f - h, atol=2e-4)


def test_nbc1_is_equation_13_at_the_alpha_that_a_search_on_the_clean_image_finds():
    clean, f = photograph(), CURVE(LEVELS / 255)
    noisy = with_noise(clean, 8)
    bias = f @ likelihood(8) - f
    mapper = ToneMapper(gaussian(8), CURVE, compensation="scaled")
    mapper.map(noisy)
    removed = mapper.response()[0].bias
    alpha = removed[0] / bias[0]
    np.testing.assert_allclose(removed[:240], alpha * bias[:240], atol=1e-4)
    best = min(np.arange(-3, 3, 0.02), key=lambda a: np.var((f - a * bias)[noisy] - f[clean]))
    assert alpha == pytest.approx(best, abs=0.1)


def test_psnr_is_ordinary_or_equation_25():
    reference = np.full((50, 50, 3), 100, np.uint8)
    result = with_noise(reference + 3, 4)
    error = result - reference.astype(float)
    assert psnr(result, reference / 255) == pytest.approx(decibels(error / 255, 0), abs=1e-3)
    by_variance = 20 * np.log10(255) - 10 * np.log10(error.var())
    assert psnr(result, reference, ignore_bias=True) == pytest.approx(by_variance, abs=1e-3)
    assert psnr(result, result.astype(np.uint16) * 257) == np.inf


def test_the_estimated_prior_comes_within_a_tenth_of_a_decibel_of_the_clean_histogram():
    clean, losses = photograph(380), []
    for sigma in (3, 8, 16):
        noisy, profile = with_noise(clean, sigma), gaussian(sigma)
        given, estimated = (
            decibels(toned(noisy, profile, CURVE, prior=prior), CURVE(clean / 255))
            for prior in (histogram(clean, profile), None)
        )
        losses.append(given - estimated)
    assert np.mean(losses) < 0.1


HARD_SCENES = {
    "small": photograph(24) * 1.0,
    "flat": np.full((64, 64), 120.0),
    "black": np.zeros((64, 64)),
    "dark": photograph(64) / 30,
    "even": np.random.default_rng(1).uniform(50, 200, (48, 48)),
    "blown out": photograph(96) * 3.0,
}


@pytest.mark.parametrize("scene", HARD_SCENES)
@pytest.mark.parametrize("sigma", [0.3, 1, 4, 20])
def test_it_is_no_worse_than_the_plain_curve(scene, sigma):
    clean = HARD_SCENES[scene]
    noisy, reference = with_noise(clean, sigma), CURVE(clean.clip(0, 255) / 255)
    result = toned(noisy, gaussian(sigma), CURVE)
    assert decibels(result, reference) > decibels(CURVE(noisy / 255), reference) - 0.01


def test_noiseless_bars_stay_black_and_blown_highlights_white():
    noisy = with_noise(photograph(), 8)
    noisy[:30], noisy[-30:] = 0, 255
    result = nb.tone_map(noisy, gaussian(8), CURVE)
    assert result[0, 0] < 12
    assert result[-1, 0] == 255


@pytest.mark.parametrize("confidence", [0.9, 0.99])
def test_the_band_holds_the_clean_output_at_its_confidence(confidence):
    clean = photograph(380)
    noisy, mapper = with_noise(clean, 12), ToneMapper(gaussian(12), CURVE)
    result = mapper.map(noisy, dtype=float)
    (response,) = mapper.response(confidence)
    np.testing.assert_allclose(response.compensated[noisy], result, atol=1e-6)
    truth = response.plain[clean]
    outside = np.mean((truth < response.low[noisy]) | (truth > response.high[noisy]))
    assert 0.5 < outside / (1 - confidence) < 1.5


@pytest.mark.parametrize(
    "form",
    [
        lambda counts: counts / counts.sum(),
        lambda counts: counts.tolist(),
        lambda counts: counts[:, None],
        lambda counts: np.trim_zeros(counts, "b"),
        lambda counts: np.pad(counts, (0, 65536 - 256)),
        lambda counts: np.repeat(counts, 4),
    ],
    ids=["shares", "list", "column", "bincount", "padded", "equal bins"],
)
def test_a_histogram_means_the_same_in_every_form(form):
    clean = photograph() // 2
    counts = np.bincount(clean.ravel(), minlength=256)
    through = partial(toned, with_noise(clean, 5), gaussian(5), CURVE)
    np.testing.assert_allclose(through(prior=form(counts)), through(prior=counts), atol=1e-4)


def test_each_channel_takes_its_own_histogram():
    clean = np.full((20, 20, 3), (20, 30, 40), np.uint8)
    profile = gaussian(8, channels=3)
    for prior in (histogram(clean, profile), histogram(clean, profile).T):
        result = toned(with_noise(clean, 8), profile, CURVE, prior=prior)
        np.testing.assert_allclose(result, CURVE(clean / 255), atol=1e-3)


def test_levels_that_a_prior_rules_out_keep_their_place_on_the_curve():
    result = toned(RAMP, gaussian(3), CURVE, prior=LEVELS == 10)
    np.testing.assert_allclose(result[0, 60:240], CURVE(LEVELS[60:240] / 255), atol=1e-3)


@pytest.mark.parametrize(("name", "gain"), [("chart-burst", 2), ("dng-burst", 0.2)])
def test_it_gains_on_real_cameras(data, name, gain):
    with nb.open_source(data / name) as source:
        (frame, *others), declared = source, source.encoding
    levels = {"black_level": declared.black_level, "white_level": declared.white_level}
    profile = nb.calibrate(others[:10], bayer=declared.bayer, **levels)
    average = np.mean(others, axis=0, dtype=np.float32)
    reference = nb.tone_map(average, profile, CURVE, compensation="none")
    plain, compensated, denoised = (
        psnr(nb.tone_map(frame, profile, CURVE, **options), reference)
        for options in ({"compensation": "none"}, {}, {"denoise": True})
    )
    assert plain + gain < compensated < denoised
