import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from noisebench.chart.layout import Chart
from noisebench_app.gui.stage.live_preview import BLOWN, CRUSHED
from tests.app.stage.bench import CENTERS, PROFILE, SCENE
from tests.simulation import SimulatedCamera

FRAME = SimulatedCamera().capture(SCENE)
Key = Qt.Key


@pytest.mark.parametrize(
    ("frame", "declared"),
    [
        (np.full((60, 80), 128, np.uint8), {}),
        (np.full((60, 80, 3), 898, np.uint16), {"white_level": 4095}),
        (
            np.full((61, 81), 271, np.uint16),
            {"bayer": "BGGR", "black_level": 60, "white_level": 1023},
        ),
        (np.full((60, 80, 3), 0.2195, np.float32), {}),
    ],
)
def test_mid_gray_looks_the_same_in_every_format(bench, frame, declared):
    bench.show(frame, **declared)
    assert bench.color(40, 30) == pytest.approx([128] * 3, abs=1)
    assert bench.stage.current_image().shape == (*frame.shape[:2], 3)


def test_only_clipped_areas_are_striped_and_only_on_screen(bench):
    frame = np.full((90, 120, 3), 254, np.uint8)
    frame[:, :40, 1], frame[:, 80:, 2] = 255, 0
    bench.show(frame)
    shown = bench.stage.live.preview.tiles[0].pixels
    blown, crushed = ((shown == color).all(axis=2) for color in (BLOWN, CRUSHED))
    assert blown[:, :40].mean() == crushed[:, 80:].mean() == 0.3
    np.testing.assert_array_equal(shown[:, 40:80], frame[:, 40:80])
    np.testing.assert_array_equal(bench.stage.current_image(), frame)


def test_a_dim_stack_with_no_white_level_is_stretched_unasked(bench):
    bench.show(np.tile(np.arange(500, 540, dtype=np.uint16), (30, 1)))
    assert bench.color(38, 15)[0] - bench.color(1, 15)[0] > 60


def test_brighten_shows_a_dim_stack(bench):
    bench.show(np.tile(np.arange(100, 140, dtype=np.uint16), (30, 1)), white_level=65535)
    assert bench.color(35, 15)[0] < 20
    bench.shortcut(Key.Key_B)
    assert bench.color(35, 15)[0] > 200


def test_patches_are_selected_by_click_and_by_key(bench, qtbot):
    bench.stage.set_chart(Chart(CENTERS))
    bench.show(FRAME)
    selected = bench.record(bench.stage.patch_selected)
    bench.click(*CENTERS[14])
    bench.click(3, 3)
    qtbot.keyClick(bench.stage.live.canvas, Key.Key_PageDown)
    bench.stage.select_patch(2)
    assert selected == [14, 15]


def test_a_dragged_corner_moves_the_chart_once_and_cannot_fold_it(bench):
    chart = Chart(CENTERS)
    bench.stage.set_chart(chart)
    bench.show(FRAME)
    moved = bench.record(bench.stage.chart_moved)
    bench.drag(chart.corners[2], chart.corners[2] + (12, 9))
    expected = chart.corners + np.array([(0, 0), (0, 0), (12, 9), (0, 0)])
    np.testing.assert_allclose(moved[0].corners, expected, atol=0.5)
    bench.drag(chart.corners[0], (300, 230))
    assert len(moved) == 1


def test_keys_move_a_corner_while_the_finder_keeps_reporting(bench, qtbot):
    chart, canvas = Chart(CENTERS), bench.stage.live.canvas
    bench.stage.set_chart(chart)
    bench.show(FRAME)
    moved = bench.record(bench.stage.chart_moved)
    qtbot.keyClick(canvas, Key.Key_2)
    qtbot.keyClick(canvas, Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    bench.stage.set_chart(Chart(CENTERS))
    qtbot.keyClick(canvas, Key.Key_Up)
    qtbot.keyClick(canvas, Key.Key_Return)
    np.testing.assert_allclose(moved[-1].corners[1], chart.corners[1] + (10, -1), atol=0.01)


def test_a_chart_is_placed_by_hand_with_four_clicks(bench):
    bench.show(FRAME)
    moved = bench.record(bench.stage.chart_moved)
    bench.shortcut(Key.Key_K)
    for corner in Chart(CENTERS).corners:
        bench.click(*corner)
    (chart,) = moved
    np.testing.assert_allclose(chart.centers, CENTERS, atol=0.5)


def test_a_chart_is_placed_by_keys_alone(bench, qtbot):
    bench.show(FRAME)
    moved = bench.record(bench.stage.chart_moved)
    bench.shortcut(Key.Key_K)
    for key in (Key.Key_Return, Key.Key_Return):
        qtbot.keyClick(bench.stage.live.canvas, key)
    np.testing.assert_allclose(moved[0].centers.mean(axis=0), (159.5, 119.5), atol=0.01)


def test_the_wheel_zooms_about_the_pointer_and_a_drag_pans(bench):
    bench.show(FRAME)
    spot, fitted = bench.at(200, 100), bench.at(0, 0)
    wheel = QWheelEvent(
        QPointF(spot), QPointF(), QPoint(), QPoint(0, 480), Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False,
    )  # fmt: skip
    QApplication.sendEvent(bench.stage.live.canvas, wheel)
    bench.settle()
    assert (bench.at(200, 100) - spot).manhattanLength() <= 4
    assert bench.color(200, 100) == FRAME[100, 200].tolist()
    target = bench.at(190, 95)
    bench.drag((200, 100), (190, 95))
    assert (bench.at(200, 100) - target).manhattanLength() <= 2
    bench.shortcut(Key.Key_9)
    assert bench.at(110, 100) - bench.at(100, 100) == QPoint(10, 0)
    bench.shortcut(Key.Key_0)
    assert bench.at(0, 0) == fitted


def test_the_pointer_reads_level_sigma_and_allowance(bench):
    frame = np.full((30, 40, 3), 20, np.uint8)
    frame[7, 11] = 60, 96, 140
    bench.show(frame)
    assert bench.hover(11, 7).split() == ["x", "11,", "y", "7", "R/G/B", "60/96/140", "DN"]
    bench.stage.set_profile(PROFILE)
    bench.settle()
    bench.hover(3, 3)
    text = bench.hover(11, 7)
    assert "σ 4.01/5.01/6.01" in text
    assert "allowance" in text


def test_a_mosaic_pixel_is_read_in_its_own_channel(bench):
    bench.show(np.arange(1200, dtype=np.uint16).reshape(30, 40), bayer="GRBG")
    assert "R 171 DN" in bench.hover(11, 4)
