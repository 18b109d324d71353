"""The Edges page: what the camera's noise cannot explain, at the slider's confidence."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QWidget

from noisebench_app.gui.stage.canvas import SHADE, Align, Canvas
from noisebench_app.gui.stage.confidence import percent
from noisebench_app.gui.stage.controls import Dial, choice, row, switch
from noisebench_app.gui.stage.edges_preview import (
    HEAT_COLORS,
    HEAT_DOUBLINGS,
    EdgeSettings,
    EdgesPreview,
    EdgesRenderer,
    View,
)
from noisebench_app.gui.stage.page import Page
from noisebench_app.gui.stage.scene import Scene
from noisebench_app.gui.stage.tiles import Region
from noisebench_app.gui.stage.viewport import Viewport

_METHODS = {
    "Contour": ("contour", "thin, connected outlines, from deep shadow to highlight."),
    "Pixel": ("pixel", "each pixel tested alone, which keeps one-pixel detail."),
    "Paper": ("paper", "the test as published, which marks more than it promises."),
}
_VIEWS = {
    "Over the image": (View.OVERLAY, "the edges in green on the dimmed image."),
    "Edges alone": (View.ALONE, "white on black."),
    "Heat map": (View.HEAT, "how far each pixel's difference passes its allowance."),
}
_THRESHOLDS = [*range(1, 20), *range(20, 100, 5), *range(100, 401, 20)]


class EdgesCanvas(Canvas):
    legend = False

    def paint_over(self, painter: QPainter) -> None:
        super().paint_over(painter)
        if not self.legend:
            return
        line = self.fontMetrics().height()
        plate = QRectF(7, self.height() - 2 * line - 29, min(17 * line, self.width() - 14), 0)
        plate.setHeight(2 * line + 22)
        painter.fillRect(plate, SHADE)
        bar = QRectF(plate.left() + line, plate.top() + line + 8, plate.width() - 2.2 * line, 8)
        painter.drawImage(bar, QImage(HEAT_COLORS.data, 256, 1, QImage.Format.Format_RGB888))
        painter.setPen(QColor("white"))
        title = QRectF(plate.left(), plate.top() + 4, plate.width(), line)
        painter.drawText(title, Align.AlignCenter, "Difference ÷ allowance (black: noise)")
        for doubling in range(HEAT_DOUBLINGS + 1):
            x = bar.left() + bar.width() * doubling / HEAT_DOUBLINGS
            label = QRectF(x - 2 * line, bar.bottom() + 2, 4 * line, line)
            painter.drawText(label, Align.AlignCenter, f"{2**doubling}×")


class EdgesPage(Page[EdgesPreview]):
    title = "Edges"
    needs_profile = "Edges are what noise cannot explain. Press Measure, or open a saved profile."
    canvas: EdgesCanvas

    def __init__(self, viewport: Viewport) -> None:
        super().__init__(EdgesCanvas(viewport, "Edges"))
        self._renderer = EdgesRenderer()
        self.method = choice("edge_method", "Method", _METHODS)
        self.view = choice("edge_view", "Show", _VIEWS)
        self.compare = switch(
            "canny", "Canny beside it", "Compare with the usual detector, which knows no noise."
        )
        blurs = [tenths / 10 for tenths in range(0, 52, 2)]
        self.dials = (
            Dial("canny_blur", "Canny blur σ", blurs, 1.4, "Smoothing before Canny, in pixels."),
            Dial(
                "canny_low", "Low", _THRESHOLDS, 20, "The weakest gradient that continues an edge."
            ),
            Dial(
                "canny_high", "High", _THRESHOLDS, 50, "The weakest gradient that starts an edge."
            ),
        )
        self.peer = Canvas(viewport, "Canny's edges")
        self.peer.pointed.connect(self.pointed)
        peer_controls = QWidget()
        peer_controls.setLayout(row(*self.dials))
        self.rows.addLayout(row(self.method, self.view, None, self.compare))
        self.rows.addWidget(peer_controls)
        self.rows.addLayout(row(self.canvas, self.peer))
        for part in (peer_controls, self.peer):
            part.hide()
            self.compare.toggled.connect(part.setVisible)
        choices = self.method.currentIndexChanged, self.view.currentIndexChanged
        for signal in (*choices, self.compare.toggled, *(dial.changed for dial in self.dials)):
            signal.connect(self.changed)

    def job(self, scene: Scene, region: Region) -> Callable[[], EdgesPreview]:
        blur, low, high = (dial.value for dial in self.dials)
        canny = (blur, low, high) if self.compare.isChecked() else None
        settings = EdgeSettings(self.method.currentData(), self.view.currentData(), canny)
        return partial(self._renderer.render, scene, region, settings)

    def present(self, preview: EdgesPreview) -> None:
        ours, *peer = preview.tiles
        self.canvas.legend = preview.settings.view is View.HEAT
        self.canvas.show_tiles(ours, caption=preview.settings.method.title() if peer else "")
        self.peer.show_tiles(*peer, caption="Canny")
        self.remarked.emit(_rates(preview), preview.rates.extrapolated)

    def say(self, title: str, detail: str) -> None:
        super().say(title, detail)
        self.peer.show_message("")
        self._renderer = EdgesRenderer()


def _rates(preview: EdgesPreview) -> str:
    bound = "at most " if preview.settings.method == "contour" else ""
    promised = f"Promised {bound}{percent(1 - preview.scene.confidence)}"
    marked, flat, _ = preview.rates
    if not flat:
        return f"{promised}. With a chart in view, the observed rate is shown too."
    observed = percent(float(f"{marked / flat:.2g}"))
    return f"{promised}, observed {observed} ({marked:,} of {flat:,} pixels on the chart)."
