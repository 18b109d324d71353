"""Zoom and pan, shared by every canvas so that they all show the same place."""

import math

from PySide6.QtCore import QObject, QPointF, QRectF, Signal
from PySide6.QtGui import QTransform
from PySide6.QtWidgets import QWidget

from noisebench_app.gui.stage.tiles import Region

MAX_ZOOM = 64.0
ZOOM_STEP = math.sqrt(2)


class Viewport(QObject):
    """Zoom is in device pixels per image pixel, so 1:1 is exact at any desktop scaling.

    Image coordinates are continuous: pixel `(x, y)` covers x to x + 1 and y to y + 1.
    """

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.size = (1, 1)
        self._zoom: float | None = None
        self._center = QPointF()

    @property
    def fitted(self) -> bool:
        return self._zoom is None

    def set_size(self, width: int, height: int) -> None:
        if (width, height) != self.size:
            self.size, self._zoom = (width, height), None

    def zoom(self, canvas: QWidget) -> float:
        return self._zoom or self._fitting_zoom(canvas)

    def transform(self, canvas: QWidget) -> QTransform:
        """From image coordinates to the canvas's, with the image's corner on a device pixel."""
        ratio, zoom, center = canvas.devicePixelRatioF(), self.zoom(canvas), self._held(canvas)
        left = round(canvas.width() * ratio / 2 - center.x() * zoom)
        top = round(canvas.height() * ratio / 2 - center.y() * zoom)
        return QTransform(zoom / ratio, 0, 0, zoom / ratio, left / ratio, top / ratio)

    def to_image(self, canvas: QWidget, point: QPointF) -> QPointF:
        return self.transform(canvas).inverted()[0].map(point)

    def region(self, canvas: QWidget) -> Region:
        """What `canvas` shows. It starts on a whole Bayer cell, with a margin for demosaicing."""
        seen = self.transform(canvas).inverted()[0].mapRect(QRectF(canvas.rect()))
        left, top = (max(0, int(start) // 2 * 2 - 2) for start in (seen.left(), seen.top()))
        right = min(self.size[0], int(seen.right()) + 3)
        bottom = min(self.size[1], int(seen.bottom()) + 3)
        return Region(left, top, right, bottom, min(1.0, self.zoom(canvas)))

    def fit(self) -> None:
        self._zoom = None
        self.changed.emit()

    def zoom_to(self, canvas: QWidget, zoom: float, anchor: QPointF | None = None) -> None:
        """Zoom, holding still the point of the canvas at `anchor` (by default its middle)."""
        fitting, zoom = self._fitting_zoom(canvas), min(zoom, MAX_ZOOM)
        if zoom <= fitting and zoom < 1:
            self.fit()
            return
        center = self._held(canvas)
        still = center if anchor is None else self.to_image(canvas, anchor)
        self._center = still + (center - still) * (self.zoom(canvas) / zoom)
        self._zoom = zoom
        self.changed.emit()

    def pan(self, canvas: QWidget, shift: QPointF) -> None:
        """Move the image by `shift`, in the canvas's coordinates."""
        self._center = self._held(canvas) - shift * (canvas.devicePixelRatioF() / self.zoom(canvas))
        self.changed.emit()

    def _fitting_zoom(self, canvas: QWidget) -> float:
        spans = max(1, canvas.width()) / self.size[0], max(1, canvas.height()) / self.size[1]
        return min(spans) * canvas.devicePixelRatioF()

    def _held(self, canvas: QWidget) -> QPointF:
        """The center, kept where the image fills as much of the canvas as it can."""
        reach = canvas.devicePixelRatioF() / self.zoom(canvas) / 2

        def hold(center: float, extent: int, span: int) -> float:
            margin = min(span * reach, extent / 2)
            return min(max(center, margin), extent - margin)

        return QPointF(
            hold(self._center.x(), self.size[0], canvas.width()),
            hold(self._center.y(), self.size[1], canvas.height()),
        )
