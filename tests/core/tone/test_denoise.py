from functools import partial

import cv2
import numpy as np
import pytest
from scipy.fft import dctn
from skimage.restoration import denoise_nl_means

import noisebench as nb
from noisebench.model.noise import Correlation
from noisebench.tone import histogram
from noisebench.tone.denoise.dct import shrink
from noisebench.tone.denoise.spectrum import noise_spectra
from tests.core.tone.scenes import color_photograph, decibels, gaussian, photograph, with_noise

CURVE = nb.Gamma(3)
toned = partial(nb.tone_map, dtype=float)


def best_non_local_means(image, reference):
    error, axis = np.std(image - reference), 2 if image.ndim == 3 else None
    results = (denoise_nl_means(image, 5, 6, error * k, channel_axis=axis) for k in (0.6, 0.9, 1.4))
    return max(decibels(result, reference) for result in results)


def test_the_default_beats_the_papers_best_by_one_and_a_half_decibels_on_average():
    gains = []
    for clean in (photograph(), color_photograph(), photograph() // 12, color_photograph() // 12):
        noisy, profile = with_noise(clean, 8), gaussian(8, channels=3 if clean.ndim == 3 else 1)
        reference = CURVE(clean / 255)
        nbc2 = toned(noisy, profile, CURVE, prior=histogram(clean, profile))
        ours = decibels(toned(noisy, profile, CURVE, denoise=True), reference)
        gains.append(ours - best_non_local_means(nbc2, reference))
    assert np.mean(gains) > 1.5
    assert min(gains) > 1


def test_non_local_means_finds_nearly_the_best_strength_by_itself():
    clean, profile = photograph(), gaussian(12)
    noisy, reference = with_noise(clean, 12), CURVE(clean / 255)
    ours = decibels(toned(noisy, profile, CURVE, denoise="nlm"), reference)
    assert ours > best_non_local_means(toned(noisy, profile, CURVE), reference) - 0.7


@pytest.mark.parametrize("level", [0, 2, 6, 120, 253])
def test_the_bias_of_clipping_is_removed(level):
    noisy = with_noise(np.full((128, 128), level), 10)
    result = toned(noisy, gaussian(10), nb.Gamma(1), denoise=True) * 255
    assert result.mean() == pytest.approx(level, abs=0.4)
    assert result.std() < 1


@pytest.mark.parametrize("denoise", [False, True])
def test_a_black_level_between_two_codes_comes_out_black(denoise):
    profile = gaussian(3).model_copy(update={"black_level": 16.7})
    noisy = with_noise(np.full((128, 128), 16.7), 3)
    plain = toned(noisy, profile, CURVE, compensation="none")
    error = np.mean(toned(noisy, profile, CURVE, denoise=denoise) ** 2)
    assert error < np.mean(plain**2) / 2


def test_without_noise_the_transform_gives_the_plane_back():
    plane = np.random.default_rng(0).normal(size=(32, 48)).astype(np.float32)
    result, _ = shrink(plane, np.full_like(plane, 1e-9), np.ones((3, 8, 8), np.float32))
    np.testing.assert_allclose(result, plane, atol=1e-3)


@pytest.mark.parametrize(("denoise", "size"), [(True, "denoiser._SIDE"), ("nlm", "nlm._STRIP")])
def test_tiles_leave_no_seam(monkeypatch, denoise, size):
    through = partial(toned, with_noise(photograph(301), 10), gaussian(10), CURVE, denoise=denoise)
    whole = through()
    monkeypatch.setattr(f"noisebench.tone.denoise.{size}", 100)
    assert np.abs(through() - whole).max() < 2 / 255


@pytest.fixture
def blotchy():
    """Noise of variance 1 that is alike between neighbors, and a profile that says so."""
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(size=(512, 512)), (0, 0), 0.8)
    noise /= noise.std()
    correlation = Correlation(neighbors=np.mean(noise[1:] * noise[:-1]), frames=0)
    return noise, gaussian(10).model_copy(update={"correlation": correlation})


def test_the_spectrum_is_that_of_the_correlated_noise(blotchy):
    noise, profile = blotchy
    for spectrum in noise_spectra(profile)[0]:
        blocks = noise.reshape(-1, 8, len(noise) // 8, 8)
        measured = dctn(blocks, axes=(1, 3), norm="ortho").var(axis=(0, 2))
        np.testing.assert_allclose(spectrum[:4, :4], measured[:4, :4], rtol=0.35)
        noise = cv2.resize(noise, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def test_knowing_the_correlation_gains(blotchy):
    (noise, profile), clean = blotchy, photograph()
    noisy = with_noise(clean + 10 * noise[:192, :192], 0)
    known, unknown = (
        decibels(toned(noisy, each, CURVE, denoise=True), CURVE(clean / 255))
        for each in (profile, gaussian(10))
    )
    assert known > unknown + 1.5


def test_a_nearly_noiseless_ramp_gains_on_average():
    """Its one black pixel holds most of the error, so a single draw can go either way."""
    clean = np.rint(np.linspace(0, 65535, 32 * 48)).reshape(32, 48)
    noisy = np.random.default_rng(0).normal(clean, 1, (24, 32, 48)).round().clip(0, 65535)
    profile = nb.Profile.linear(0, 1 + 1 / 12, white_level=65535, channels=1)
    plain, denoised = (
        np.array([toned(frame, profile, CURVE, **options) for frame in noisy.astype(np.uint16)])
        for options in ({"compensation": "none"}, {"denoise": True})
    )
    assert decibels(denoised, CURVE(clean / 65535)) > decibels(plain, CURVE(clean / 65535))


@pytest.mark.parametrize("denoise", [False, True])
def test_twelve_bits_stretched_to_sixteen_map_like_twelve_bits(denoise):
    stretch, clean = 65535 / 4095, photograph().astype(float)
    noisy = np.random.default_rng(0).normal(clean, 8).round().clip(0).astype(np.uint16)
    low = nb.Profile.linear(0, 64, white_level=4095, channels=1)
    high = nb.Profile.linear(0, 64 * stretch**2, white_level=65535, channels=1)
    stretched = np.rint(noisy * stretch).astype(np.uint16)
    result = toned(stretched, high.replace(step=stretch), CURVE, denoise=denoise)
    assert decibels(result, toned(noisy, low, CURVE, denoise=denoise)) > 55
