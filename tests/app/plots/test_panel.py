import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

import noisebench as nb
from noisebench_app.plots.panel import AnalysisPanel
from tests.profiles import curved, measured


@pytest.fixture
def panel(qtbot):
    panel = AnalysisPanel()
    qtbot.addWidget(panel)
    panel.resize(600, 800)
    panel.show()
    panel.set_profile(measured())
    panel.grab()
    return panel


def test_clicking_a_marker_selects_its_patch_everywhere(panel, qtbot):
    white = measured().patches[18].channels[0]
    plot = panel.skellam
    place = plot.mapFromScene(plot.view.mapViewToScene(QPointF(white.mean, white.variance)))
    with qtbot.waitSignal(panel.patch_selected) as selected:
        qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert selected.args == [18]
    assert panel.table.currentIndex().row() == 18
    assert panel.histogram.isVisible()
    assert plot.describe(white.mean, white.variance).startswith("19 white")


def test_the_table_selects_and_copies_by_keyboard(panel, qtbot):
    panel.table.selectRow(3)
    qtbot.keyClick(panel.table, Qt.Key.Key_Down)
    assert panel.histogram.subject.patch.name == "blue flower"
    qtbot.keyClick(panel.table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    copied = QApplication.clipboard().text().splitlines()[5].split("\t")
    assert copied[:2] == ["5 blue flower", f"{measured().patches[4].channels[0].mean:#.3g}"]


def test_names_and_figures_fit_the_panel_on_a_small_screen(panel):
    panel.resize(430, 660)
    panel.grab()
    assert panel.table.columnWidth(0) > panel.fontMetrics().horizontalAdvance("12 orange yellow")
    assert panel.table.horizontalScrollBar().maximum() == 0
    panel.details.setCurrentWidget(panel.figures)
    panel.grab()
    assert panel.figures.horizontalScrollBar().maximum() == 0


def test_a_point_with_no_weight_does_not_squash_the_plots(panel):
    red, *others = measured().noise
    stray = red.points[0].replace(variance=5e4, error=1e6)
    noise = (red.replace(points=(*red.points, stray)), *others)
    panel.set_profile(measured().replace(noise=noise, patches=()))
    panel.grab()
    assert panel.skellam.view.viewRange()[1][1] < 100
    assert panel.residuals.view.viewRange()[1][1] < 100


def test_a_zoom_lasts_through_updates_but_does_not_hide_the_next_profile(panel):
    whole = panel.skellam.view.viewRange()
    panel.skellam.view.setRange(xRange=(900, 901), yRange=(900, 901), padding=0)
    panel.set_title("")
    panel.set_profile(measured(seed=1))
    panel.grab()
    assert panel.skellam.view.viewRange() == [[900, 901], [900, 901]]
    panel.set_title("another")
    panel.set_profile(measured())
    panel.grab()
    for shown, expected in zip(panel.skellam.view.viewRange(), whole, strict=True):
        assert shown == pytest.approx(expected, abs=2)


def test_a_clipped_patch_is_named_so_and_given_no_allowance(panel):
    def texts():
        items = panel.histogram.scene().items()
        return " ".join(item.toPlainText() for item in items if hasattr(item, "toPlainText"))

    panel.select_patch(0)
    assert "allowed" in texts()
    first, *others = measured().patches
    clipped = first.replace(channels=[c.replace(excluded="clipped") for c in first.channels])
    panel.set_profile(measured().replace(patches=(clipped, *others)))
    assert "clipped" in texts()
    assert "allowed" not in texts()


def test_live_updates_reuse_the_plots_items(panel):
    before = len(panel.skellam.scene().items())
    for profile in (None, curved(), measured(seed=1), measured()):
        panel.set_profile(profile)
    assert len(panel.skellam.scene().items()) == before


def test_every_page_follows_every_kind_of_profile(panel):
    panel.select_patch(21)
    panel.set_overlays({"<b>golden": curved()})
    ideal = nb.Profile.linear(0, 0.01, white_level=1, channels=3)
    for tabs in (panel.plots, panel.details):
        for index in range(tabs.count()):
            tabs.setCurrentIndex(index)
            pictures = []
            for profile in (measured(), curved(), ideal, None):
                panel.set_profile(profile)
                pictures.append(tabs.grab().toImage())
            assert all(picture != pictures[0] for picture in pictures[1:])


def test_a_plot_is_copied_and_saved_at_twice_its_size(panel, tmp_path):
    panel.skellam.copy()
    panel.skellam.save(tmp_path / "plot.png")
    saved = QImage(str(tmp_path / "plot.png"))
    assert saved.size() == QApplication.clipboard().image().size() == 2 * panel.skellam.size()


def test_a_plot_named_with_no_suffix_is_saved_as_png(panel, qtbot, tmp_path):
    next(action for action in panel.skellam.actions() if "Save" in action.text()).trigger()
    name = panel.findChild(QFileDialog).findChild(QLineEdit)
    name.setText(str(tmp_path / "noise"))
    qtbot.keyClick(name, Qt.Key.Key_Return)
    assert not QImage(str(tmp_path / "noise.png")).isNull()
