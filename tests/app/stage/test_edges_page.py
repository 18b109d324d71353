import re

import numpy as np
import pytest
from PySide6.QtCore import Qt

from noisebench import edges
from noisebench.chart.layout import Chart
from noisebench.model.profile import Profile
from tests.app.stage.bench import CENTERS, PROFILE, SCENE
from tests.simulation import SimulatedCamera

FRAME = SimulatedCamera().capture(SCENE)


@pytest.fixture
def page(bench):
    bench.stage.set_profile(PROFILE)
    bench.stage.edges.method.setCurrentText("Pixel")
    bench.shortcut(Qt.Key.Key_2)
    return bench.stage.edges


@pytest.mark.parametrize("method", ["Contour", "Pixel", "Paper"])
def test_the_map_is_the_librarys_at_the_sliders_confidence(bench, page, method):
    page.method.setCurrentText(method)
    page.view.setCurrentText("Edges alone")
    bench.stage.confidence_bar.slider.setValue(0)
    bench.show(FRAME)
    expected = edges.detect_edges(FRAME, PROFILE, confidence=0.9, method=method.lower()).mask
    np.testing.assert_array_equal(bench.stage.current_image()[..., 0], expected * 255)


def test_the_slider_only_thresholds_the_score(bench, page):
    bench.show(FRAME)
    before = page.preview
    bench.shortcut(Qt.Key.Key_BracketRight)
    assert page.preview.score is before.score
    assert page.preview.scene.confidence == 0.993


def test_the_observed_rate_stands_beside_the_promise(bench, page):
    bench.show(FRAME)
    assert bench.remark.startswith("Promised 1%.")
    bench.stage.set_chart(Chart(CENTERS))
    bench.settle()
    observed = re.match(r"Promised 1%, observed ([\d.]+)%", bench.remark)
    assert 0.5 < float(observed[1]) < 1.5
    assert not bench.stage.confidence_bar.extrapolated.isVisible()
    bench.stage.set_profile(PROFILE.model_copy(update={"method": "chart"}))
    bench.stage.confidence_bar.slider.setValue(99)
    bench.settle()
    assert bench.stage.confidence_bar.extrapolated.isVisible()


def test_every_thin_line_of_a_large_frame_reaches_the_screen(bench, page):
    frame = np.full((200, 2601, 3), 40, np.uint8)
    frame[:, np.arange(2601) // 50 % 2 == 1] = 160
    page.view.setCurrentText("Edges alone")
    bench.show(frame[:, :2600].copy())
    screen = bench.screen()
    line = screen[len(screen) // 2, :, 0] == 255
    assert np.count_nonzero(line[1:] & ~line[:-1]) == 51


def test_the_heat_map_is_black_within_noise_and_brighter_for_larger_steps(bench, page):
    frame = np.full((40, 60, 3), 40, np.uint8)
    frame[:, 20:], frame[:, 40:] = 70, 240
    page.view.setCurrentText("Heat map")
    bench.show(frame)
    flat, small, large = bench.stage.current_image()[20, [10, 20, 40]].sum(axis=1)
    assert 0 == flat < small < large


def test_canny_follows_its_own_sliders_and_the_same_zoom(bench, page):
    page.view.setCurrentText("Edges alone")
    page.compare.click()
    bench.show(FRAME)
    ours, peer = (tile.pixels for tile in page.preview.tiles)
    page.dials[2].slider.setValue(999)
    bench.settle()
    np.testing.assert_array_equal(page.preview.tiles[0].pixels, ours)
    assert page.preview.tiles[1].pixels.sum() < peer.sum()
    bench.shortcut(Qt.Key.Key_Plus)
    left, right = (bench.stage.viewport.region(canvas) for canvas in (page.canvas, page.peer))
    assert left == right == page.peer.tiles[0].region
    assert left.left > 0


def test_hover_sets_the_difference_against_its_allowance(bench, page):
    frame = np.full((30, 40, 3), 50, np.uint8)
    frame[:, 20:] = 57, 80, 50
    bench.show(frame)
    assert re.search(r"difference 7/30/0 +allowance \d", bench.hover(19, 15))


def test_the_page_says_what_it_lacks_and_recovers(bench, page):
    bench.stage.set_profile(None)
    bench.show(FRAME)
    assert "No noise profile" in bench.message
    bench.stage.set_profile(Profile.linear(0.25, 1, white_level=255, channels=1))
    bench.settle()
    assert "does not suit" in bench.message
    assert "R, G, B" in bench.message
    assert bench.stage.current_image() is None
    bench.stage.set_profile(PROFILE)
    bench.settle()
    assert page.canvas.tiles


def test_the_figures_catch_up_when_the_frames_stop(bench, page):
    bench.stage.set_chart(Chart(CENTERS))
    bench.show(FRAME)
    bench.show(np.full_like(FRAME, 100))
    assert "observed 0% (0 of" in bench.remark
