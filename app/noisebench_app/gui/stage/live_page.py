"""The Live page: aim the camera and check the chart."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QPushButton

from noisebench.chart.layout import Chart
from noisebench_app.gui.stage.chart_canvas import ChartCanvas
from noisebench_app.gui.stage.controls import row, switch, text_line
from noisebench_app.gui.stage.live_preview import preview_live
from noisebench_app.gui.stage.page import Page
from noisebench_app.gui.stage.scene import Preview, Scene
from noisebench_app.gui.stage.tiles import Region
from noisebench_app.gui.stage.viewport import Viewport


class LivePage(Page[Preview]):
    title = "Live"
    canvas: ChartCanvas

    def __init__(self, viewport: Viewport) -> None:
        super().__init__(ChartCanvas(viewport))
        self.status = text_line(
            "Each box is the part of a patch that is measured; a crossed one is covered.\n"
            "Click a patch to inspect it, or press Page Up and Page Down on the image.\n"
            "Drag a corner to correct the grid, or press 1 to 4 and then the arrows."
        )
        self.stripes = switch(
            "stripes",
            "Mark clipping",
            "Stripe what the camera cannot measure: red at the white level, blue at zero.",
            on=True,
        )
        self.place = QPushButton("Place chart")
        self.place.setToolTip("Mark the chart's four corners by hand (Ctrl+K).")
        self.stripes.toggled.connect(self.changed)
        self.rows.addLayout(row(self.status, self.stripes, self.place))
        self.rows.addWidget(self.canvas)

    def job(self, scene: Scene, region: Region) -> Callable[[], Preview]:
        return partial(preview_live, scene, region, stripes=self.stripes.isChecked())

    def present(self, preview: Preview) -> None:
        super().present(preview)
        self.status.setText(_describe(self.canvas.chart))

    def say(self, title: str, detail: str) -> None:
        super().say(title, detail)
        self.canvas.stop_editing()
        self.status.clear()


def _describe(chart: Chart | None) -> str:
    if chart is None:
        return "No chart in view. A still scene can be measured too."
    if chart.visible.all():
        return "All 24 patches in view. Drag a corner to adjust."
    return f"{chart.visible.sum()} of 24 patches in view; crossed ones are left out."
