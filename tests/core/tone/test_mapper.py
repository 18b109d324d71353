import tracemalloc
from functools import partial

import cv2
import numpy as np
import pytest

import noisebench as nb
from noisebench.tone import ToneMapper, histogram
from tests.core.tone.scenes import (
    color_photograph,
    decibels,
    gaussian,
    photograph,
    profile_of,
    with_noise,
)
from tests.simulation import SimulatedCamera

CURVE = nb.Gamma(3)
toned = partial(nb.tone_map, dtype=float)
every_denoiser = pytest.mark.parametrize("denoise", [False, True, "nlm"])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"mono": True, "bits": 16, "gain": 8, "read_noise": 300},
        {"bits": 12, "shift": 4, "gain": 1, "read_noise": 15, "black": 64},
        {"bayer": "GRBG", "bits": 10, "read_noise": 4, "black": 60},
    ],
    ids=["rgb", "16-bit mono", "shifted", "mosaic"],
)
def test_compensating_and_denoising_each_gain_on_every_kind_of_camera(options):
    camera = SimulatedCamera(**options)
    light = (color_photograph()[:159, :191] / 255) ** 2.2 * 0.1
    profile, frame = profile_of(camera), camera.capture(light)
    ideal = SimulatedCamera(**options | {"gain": 1e-6, "read_noise": 0}).capture(light)
    reference = toned(ideal, profile, CURVE, compensation="none")
    assert reference.shape == light.shape[: 2 if camera.mono else 3]
    plain, compensated, denoised = (
        decibels(toned(frame, profile, CURVE, **method), reference)
        for method in ({"compensation": "none"}, {}, {"denoise": True})
    )
    assert plain + 1 < compensated < denoised - 1.5


@pytest.mark.parametrize("pattern", ["RGGB", "BGGR", "GRBG", "GBRG"])
def test_a_mosaic_comes_out_in_its_colors_above_the_black_level(pattern):
    camera = SimulatedCamera(bayer=pattern, bits=12, black=200, gain=1e-6, read_noise=0)
    frame = camera.capture(np.full((9, 11, 3), (0.512, 0.125, 0.0)))
    profile = profile_of(SimulatedCamera(bayer="RGGB", bits=12, black=200))
    result = toned(frame, profile, CURVE, compensation="none", bayer=pattern)
    np.testing.assert_allclose(result, np.full((9, 11, 3), (0.8, 0.5, 0)), atol=1e-3)


@pytest.mark.parametrize("step", [16, 65535 / 4095])
def test_spread_codes_give_what_the_same_codes_give_low_aligned(step):
    low = with_noise(photograph() * 2.0, 20, white=4095)
    wide = nb.Profile.linear(0, (400 + 1 / 12) * step**2, white_level=4095 * step, channels=1)
    result = toned(
        np.rint(low * step).astype(np.uint16), wide.model_copy(update={"step": step}), CURVE
    )
    np.testing.assert_allclose(result, toned(low, gaussian(20, white=4095), CURVE), atol=0.003)


@every_denoiser
def test_the_output_has_the_dtype_of_the_input_or_the_one_asked_for(denoise):
    noisy = with_noise(photograph(48), 3)
    through = partial(nb.tone_map, profile=gaussian(3), curve=CURVE, denoise=denoise)
    for given in (np.uint8, np.uint16, np.float16, np.float32, np.float64):
        assert through(noisy.astype(given)).dtype == given
    exact = through(noisy, dtype=np.float32)
    for asked, white in ((np.uint8, 255), (np.uint16, 65535)):
        assert np.abs(through(noisy, dtype=asked) / white - exact).mean() < 0.003


def test_float_data_follows_the_curve_over_many_decades():
    light = np.geomspace(1e-9, 500, 4000, dtype=np.float32).reshape(40, 100)
    profile = nb.Profile.linear(0.01, 1e-4, white_level=500, channels=1)
    result = nb.tone_map(light, profile, CURVE, compensation="none")
    np.testing.assert_allclose(result, np.cbrt(light / 500), atol=1e-6)


@pytest.mark.parametrize("denoise", [False, True])
def test_nan_and_infinity_become_black_and_white_and_spoil_nothing_else(denoise):
    clean = photograph(96) / 255
    noisy = (clean + np.random.default_rng(0).normal(0, 0.02, clean.shape)).clip(0, 1)
    profile = nb.Profile.linear(0, 0.02**2, white_level=1, channels=1)
    intact = nb.tone_map(noisy, profile, CURVE, denoise=denoise)
    noisy[0, [0, 10, 20]] = np.nan, -np.inf, np.inf
    result = nb.tone_map(noisy, profile, CURVE, denoise=denoise)
    assert ((result >= 0) & (result <= 1)).all()
    assert result[0, :11:10].max() < 0.5 < 0.95 < result[0, 20]
    assert np.abs(result - intact)[40:].mean() < 0.002


@every_denoiser
@pytest.mark.parametrize(
    "image", [np.uint8([[9]]), np.full((2, 900), 255, np.uint8), np.full((5, 3), np.nan)]
)
@pytest.mark.parametrize("compensation", ["bayes", "scaled"])
def test_degenerate_images_map(image, denoise, compensation):
    result = toned(image, gaussian(2), CURVE, denoise=denoise, compensation=compensation)
    np.testing.assert_allclose(result, CURVE(np.nan_to_num(image) / 255), atol=0.12)


def test_a_path_gives_what_its_pixels_give(tmp_path):
    noisy = with_noise(color_photograph(), 5)
    cv2.imwrite(tmp_path / "part.png", noisy[..., ::-1])
    through = partial(nb.tone_map, profile=gaussian(5, channels=3), curve=CURVE)
    np.testing.assert_array_equal(through(tmp_path / "part.png"), through(noisy))


def test_a_real_exr_with_nan_and_infinity_maps(data):
    profile = nb.Profile.linear(0.01, 0.01, white_level=2000, channels=3)
    result = nb.tone_map(data / "exr" / "BrightRingsNanInf.exr", profile, CURVE)
    assert result.min() >= 0
    assert result.max() == pytest.approx(1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"compensation": "nbc3"}, "bayes, scaled, none"),
        ({"denoise": "bm3d"}, "not a denoiser"),
        ({"dtype": np.int8}, "uint8, uint16"),
        ({"dtype": "pink"}, "uint8, uint16"),
        ({"prior": np.zeros(256)}, "empty"),
        ({"prior": [1, -1, 3]}, "negative"),
        ({"prior": np.ones((2, 256))}, "no histogram"),
        ({"prior": "flat"}, "not an array"),
        ({"profile": "camera.json"}, "not a profile"),
        ({"image": np.zeros((4, 4, 3), np.uint8)}, "channels"),
        ({"image": np.full((4, 4), 300, np.uint16)}, "white level"),
    ],
)
def test_refusals_name_their_cause(options, cause):
    with pytest.raises(nb.NoisebenchError, match=cause):
        nb.tone_map(**{"image": photograph(8), "profile": gaussian(3), "curve": CURVE} | options)


def test_the_response_needs_a_frame_and_a_possible_confidence():
    mapper = ToneMapper(gaussian(3), CURVE)
    with pytest.raises(nb.NoisebenchError, match="Map a frame"):
        mapper.response(0.9)
    mapper.map(photograph(8))
    with pytest.raises(nb.NoisebenchError, match="between 0 and 1"):
        mapper.response(1.5)


def test_an_average_of_frames_is_a_prior():
    clean, profile = photograph(), gaussian(8)
    average = np.mean([with_noise(clean, 8, seed=seed) for seed in range(1, 33)], axis=0)
    noisy, reference = with_noise(clean, 8), CURVE(clean / 255)
    result = toned(noisy, profile, CURVE, prior=histogram(average, profile))
    assert decibels(result, reference) > decibels(CURVE(noisy / 255), reference) + 2


def test_video_holds_still_and_follows_a_cut_at_once():
    clean, profile = photograph(128), gaussian(8)
    mapper, steady, separate = ToneMapper(profile, CURVE), [], []
    for seed in range(40):
        frame = with_noise(clean, 8, seed=seed)
        mapper.retune(profile, CURVE)
        for each, tables in ((mapper, steady), (ToneMapper(profile, CURVE), separate)):
            each.map(frame)
            tables.append(each.response()[0].compensated[:200])
    pumping = [np.abs(np.diff(tables[15:], axis=0)).mean() for tables in (steady, separate)]
    assert pumping[0] < pumping[1] / 8

    dark = clean // 8
    frame, reference = with_noise(dark, 8), CURVE(dark / 255)
    fresh = decibels(toned(frame, profile, CURVE), reference)
    assert decibels(mapper.map(frame, dtype=float), reference) == pytest.approx(fresh, abs=0.05)


def test_noise_that_depends_on_color_is_taken_at_the_colors_in_the_image():
    # Red is 25 times as noisy at full blue as at none.
    tints = np.broadcast_to(np.geomspace(1, 25, 9), (9, 9, 9)).ravel().tolist()
    curve = {"levels": (0, 255), "variances": (4, 4), "errors": (0, 0), "tints": tints}
    fields = gaussian(2, channels=3).model_dump()
    fields["noise"][0]["curve"] = curve
    clean = np.full((100, 100, 3), (100, 100, 250))
    noisy = with_noise(clean, (9.7, 2, 2))
    for denoise in (False, True):
        result = toned(noisy, nb.Profile(**fields), nb.Gamma(1), denoise=denoise)
        assert (result[..., 0] * 255).std() < 3


@pytest.mark.parametrize("denoise", [False, True])
def test_memory_does_not_grow_with_a_16_bit_image(denoise, monkeypatch):
    monkeypatch.setattr("noisebench.tone.denoise.denoiser._SAMPLES", 300_000)
    monkeypatch.setattr("noisebench.tone.denoise.tiles.CORES", 1)
    tile, profile = (
        with_noise(photograph(400) * 257.0, 500, white=65535),
        gaussian(500, white=65535),
    )
    nb.tone_map(tile, profile, CURVE, denoise=denoise)
    image = np.tile(tile, (8, 8))
    tracemalloc.start()
    result = nb.tone_map(image, profile, CURVE, denoise=denoise)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak - result.nbytes < image.nbytes


@pytest.mark.parametrize(("dtype", "white", "top"), [("int64", 255, 255), ("int32", 4095, 65535)])
def test_other_integers_keep_their_type(dtype, white, top):
    profile = nb.Profile.linear(0, 4, white_level=white, channels=1)
    result = nb.tone_map(np.array([[0, white]], dtype), profile, nb.Gamma(3), compensation="none")
    assert (result.dtype, result.tolist()) == (dtype, [[0, top]])
