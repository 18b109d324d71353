"""Two versions of one image, either side of a divider that can be dragged."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from noisebench_app.gui.stage.canvas import SHADE, TOP_LEFT, TOP_RIGHT, Canvas
from noisebench_app.gui.stage.viewport import Viewport

_GRIP = 10
_KEYS: dict[int, float] = {
    Qt.Key.Key_PageUp: -0.05,
    Qt.Key.Key_PageDown: 0.05,
    Qt.Key.Key_Home: -1,
    Qt.Key.Key_End: 1,
}


class SplitCanvas(Canvas):
    """The first tile, under `caption`, lies right of the divider; the second lies left of it."""

    def __init__(self, viewport: Viewport, name: str, left_caption: str) -> None:
        super().__init__(viewport, name)
        self.split = 0.5
        """The divider's place, as a share of the image's visible width."""
        self._left_caption = left_caption
        self._dragging = False

    def paint_over(self, painter: QPainter) -> None:
        area, x = self._area(), self._divider()
        painter.setClipRect(QRectF(0, 0, x, self.height()))
        self.paint_tile(painter, self.tiles[1])
        self.paint_badge(painter, self._left_caption, TOP_LEFT)
        painter.setClipRect(QRectF(x, 0, self.width() - x, self.height()))
        self.paint_badge(painter, self.caption, TOP_RIGHT)
        painter.setClipping(False)
        middle = QPointF(x, area.center().y())
        painter.fillRect(QRectF(x - 2, area.top(), 4, area.height()), QColor(0, 0, 0, 70))
        painter.fillRect(QRectF(x - 1, area.top(), 2, area.height()), Qt.GlobalColor.white)
        painter.setBrush(Qt.GlobalColor.white)
        painter.setPen(QPen(SHADE, 1))
        painter.drawEllipse(middle, _GRIP, _GRIP)
        painter.setPen(QPen(SHADE, 1.5))
        for side in (-1, 1):
            chevron = QPointF(3 * side, -3), QPointF(6 * side, 0), QPointF(3 * side, 3)
            painter.drawPolyline([middle + point for point in chevron])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragging = self._on_divider(event)
        if not self._dragging:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            area = self._area()
            self._move_to((event.position().x() - area.left()) / area.width())
        held = self._dragging or self._on_divider(event)
        self.setCursor(Qt.CursorShape.SplitHCursor if held else Qt.CursorShape.CrossCursor)
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragging = False
        super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _KEYS:
            self._move_to(self.split + _KEYS[event.key()])
        else:
            super().keyPressEvent(event)

    def _move_to(self, split: float) -> None:
        self.split = min(max(split, 0), 1)
        self.update()

    def _on_divider(self, event: QMouseEvent) -> bool:
        return bool(self.tiles) and abs(event.position().x() - self._divider()) <= _GRIP

    def _divider(self) -> int:
        area = self._area()
        return round(area.left() + self.split * area.width())

    def _area(self) -> QRectF:
        image = self.viewport.transform(self).mapRect(QRectF(0, 0, *self.viewport.size))
        return image.intersected(QRectF(self.rect()))
