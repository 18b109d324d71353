import re

import numpy as np
import pytest
from PySide6.QtCore import Qt

from noisebench import tone
from noisebench.model.profile import Profile
from tests.app.stage.bench import SCENE
from tests.simulation import SimulatedCamera

DARK = SCENE * 0.2
PROFILE = Profile.linear(1, 4 + 1 / 12, white_level=255, channels=3)


@pytest.fixture
def frames():
    return SimulatedCamera(gain=1, read_noise=2).frames(DARK, 12)


@pytest.fixture
def page(bench):
    bench.stage.set_profile(PROFILE)
    bench.shortcut(Qt.Key.Key_3)
    return bench.stage.tone


def test_the_divider_parts_plain_from_compensated(bench, page, frames, qtbot):
    frame = frames[0][60:180:4, :160:4].copy()
    bench.show(frame)
    plain = np.rint(255 * (frame / 255) ** (1 / 3))
    compensated = tone.tone_map(frame, PROFILE, tone.Gamma(3))
    assert plain[10, 12].tolist() != compensated[10, 12].tolist()
    assert bench.color(12, 10) == plain[10, 12].tolist()
    bench.drag((19.5, 15), (5, 15))
    assert bench.color(12, 10) == compensated[10, 12].tolist()
    qtbot.keyClick(page.canvas, Qt.Key.Key_End)
    assert bench.color(12, 10) == plain[10, 12].tolist()


def test_the_controls_choose_curve_and_compensation(bench, page, frames):
    bench.show(frames[0])
    bench.choose(page.curve, "Hill")
    bench.choose(page.compensation, "Scaled")
    page.dials["Hill"][1].slider.setValue(16)
    bench.settle()
    expected = tone.tone_map(frames[0], PROFILE, tone.Hill(0.18, 2), compensation="scaled")
    np.testing.assert_allclose(bench.stage.current_image(), expected, atol=1)


def test_psnr_is_that_against_the_other_frames_even_if_they_passed_unseen(bench, page, frames):
    bench.shortcut(Qt.Key.Key_1)
    bench.show(*frames)
    bench.shortcut(Qt.Key.Key_3)
    reference = (np.mean(frames[:-1], axis=0) / 255) ** (1 / 3)
    results = (frames[-1] / 255) ** (1 / 3), bench.stage.current_image() / 255
    expected = [-10 * np.log10(np.mean((result - reference) ** 2)) for result in results]
    shown = [float(figure) for figure in re.findall(r"([\d.]+) dB", bench.remark)]
    assert shown == pytest.approx(expected, abs=0.3)
    assert shown[1] > shown[0]
    assert "11 other frames" in bench.remark


def test_a_moving_scene_shows_no_psnr(bench, page, frames):
    page.prior.setCurrentText("Average")
    bench.show(*(np.roll(frame, 3 * index, axis=1) for index, frame in enumerate(frames)))
    assert bench.remark.startswith("No PSNR, and the prior is estimated: the frames differ")


def test_the_average_serves_as_the_prior(bench, page, frames):
    bench.show(*frames)
    estimated = bench.stage.current_image().astype(int)
    bench.choose(page.prior, "Average")
    prior = tone.histogram(np.mean(frames[:-1], axis=0), PROFILE)
    expected = tone.tone_map(frames[-1], PROFILE, tone.Gamma(3), prior=prior).astype(int)
    error = np.abs(bench.stage.current_image() - expected).mean()
    assert error < np.abs(estimated - expected).mean() / 2


def test_the_band_widens_with_the_confidence(bench, page, frames):
    def width():
        response = page.preview.figures.responses[0]
        return np.mean(response.high - response.low)

    bench.show(frames[0])
    before = width()
    bench.stage.confidence_bar.slider.setValue(0)
    bench.settle()
    assert 0 < width() < before


def test_a_frozen_frame_is_denoised_again_only_for_the_final_profile(bench, page, frames):
    bench.show(frames[0])
    bench.choose(page.denoise, "Model")
    denoised, later = bench.stage.current_image(), PROFILE.replace(black_level=1)
    bench.stage.set_profile(later, provisional=True)
    bench.settle()
    assert bench.stage.current_image() is denoised
    bench.stage.set_profile(later.replace(black_level=2))
    bench.settle()
    assert bench.stage.current_image() is not denoised


def test_denoising_freezes_the_frame_and_ends_with_the_freeze(bench, page, frames):
    bench.show(*frames)
    noisy = page.preview.figures.gain.compensated
    bench.choose(page.denoise, "Model")
    assert bench.stage.bar.freeze.isChecked()
    assert page.preview.figures.gain.compensated > noisy + 2
    bench.shortcut(Qt.Key.Key_F)
    assert page.denoise.currentText() == "Off"
    assert page.canvas.caption == "Compensated"
