"""The live image with the chart over it: patches to select and corners to drag."""

import cv2
import numpy as np
from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPen, QPolygonF

from noisebench.chart.layout import COLUMNS, PATCHES, ROWS, Chart
from noisebench.image.arrays import FloatArray
from noisebench_app.gui.stage.canvas import ARROWS, BOTTOM, SHADE, Canvas
from noisebench_app.gui.stage.viewport import Viewport

_CORNERS = ("dark skin", "bluish green", "black", "white")
_CLOSED = [0, 1, 2, 3, 0]
_HANDLE_RADIUS = 6
_MIN_AREA = ROWS * COLUMNS * 2**2  # Patches two pixels wide.
_COVERED = QColor(255, 176, 46)
_SELECTED = QColor(64, 200, 255)


class ChartCanvas(Canvas):
    patch_selected = Signal(int)
    chart_moved = Signal(object)

    def __init__(self, viewport: Viewport) -> None:
        super().__init__(viewport, "Live image")
        self.chart: Chart | None = None
        self.patch: int | None = None
        self._corners: list[QPointF] = []
        self._boxes: list[QPolygonF] = []
        self._corner: int | None = None  # Held by the mouse or the keyboard.
        self._dragging = False
        self._unsent = False
        self._placed: list[QPointF] | None = None  # Corners clicked so far, while placing by hand.
        self._keys_at_rest = QTimer(self, singleShot=True, interval=500)
        self._keys_at_rest.timeout.connect(self._send)
        self.clicked.connect(self._click)

    def set_chart(self, chart: Chart | None) -> None:
        """Show `chart`, unless the user is in the middle of moving the present one."""
        if not (self._dragging or self._unsent) and chart is not self.chart:
            self._show_chart(chart)

    def select_patch(self, index: int | None) -> None:
        self.patch = index
        self.update()

    def start_placing(self) -> None:
        self._placed, self._corner = [], None
        self.setFocus()
        self.update()

    def stop_editing(self) -> None:
        """Drop whatever the user had begun."""
        self._placed = self._corner = None
        self._dragging = self._unsent = False
        self.update()

    def paint_over(self, painter: QPainter) -> None:
        super().paint_over(painter)
        if self._placed is not None:
            self._paint_handles(painter, self._placed)
            hint = (
                f"Click the outer corner of the {_CORNERS[len(self._placed)]} patch "
                f"({len(self._placed) + 1} of 4). Enter drops a grid to adjust; Esc cancels."
            )
            self.paint_badge(painter, hint, BOTTOM)
        elif self.chart:
            self._paint_boxes(painter, self.chart)
            self._paint_handles(painter, self._corners)
            if self._corner is not None and not self._dragging:
                hint = f"Arrows move the {_CORNERS[self._corner]} corner, faster with Shift."
                self.paint_badge(painter, f"{hint} Enter ends.", BOTTOM)

    def _paint_boxes(self, painter: QPainter, chart: Chart) -> None:
        clear, covered, selected = QPainterPath(), QPainterPath(), QPainterPath()
        for index, box in enumerate(self._boxes):
            (clear if chart.visible[index] else covered).addPolygon(box)
            if not chart.visible[index]:
                covered.addPolygon(QPolygonF([box.at(0), box.at(2), box.at(1), box.at(3)]))
            if index == self.patch:
                selected.addPolygon(box)
        to_canvas = self.viewport.transform(self)
        styles = (clear, QColor("white"), 1), (covered, _COVERED, 1), (selected, _SELECTED, 2.5)
        for path, color, width in styles:
            outline = to_canvas.map(path)
            painter.strokePath(outline.translated(1, 1), QPen(SHADE, width))
            painter.strokePath(outline, QPen(color, width))

    def _paint_handles(self, painter: QPainter, corners: list[QPointF]) -> None:
        """Each in its patch's color, so that a grid the wrong way round is plain to see."""
        to_canvas = self.viewport.transform(self)
        for index, corner in enumerate(corners):
            center, color = to_canvas.map(corner), QColor(*PATCHES[_CORNERS[index]])
            painter.setBrush(color)
            painter.setPen(QPen(SHADE, 4))
            painter.drawEllipse(center, _HANDLE_RADIUS, _HANDLE_RADIUS)
            painter.setPen(QPen(_SELECTED if index == self._corner else QColor("white"), 2))
            painter.drawEllipse(center, _HANDLE_RADIUS, _HANDLE_RADIUS)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        left = event.button() == Qt.MouseButton.LeftButton
        self._corner = self._handle_at(event.position()) if left else None
        self._dragging = self._corner is not None
        if not self._dragging:
            super().mousePressEvent(event)
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            self._move_corner(self.viewport.to_image(self, event.position()))
        on_handle = self._dragging or self._handle_at(event.position()) is not None
        self.setCursor(Qt.CursorShape.SizeAllCursor if on_handle else Qt.CursorShape.CrossCursor)
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            self._finish()
        super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        enter = key in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if enter and self._placed is not None:
            self._drop_grid()
        elif (enter or key == Qt.Key.Key_Escape) and (self._corner, self._placed) != (None, None):
            self._finish()
        elif self.chart and Qt.Key.Key_1 <= key <= Qt.Key.Key_4:
            self._corner = key - Qt.Key.Key_1
            self.update()
        elif key in ARROWS and self._corner is not None:
            step = 10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
            self._move_corner(self._corners[self._corner] + ARROWS[key] * step)
            self._keys_at_rest.start()
        elif self.chart and key in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            step = 1 if key == Qt.Key.Key_PageDown else -1
            self._choose(0 if self.patch is None else (self.patch + step) % len(PATCHES))
        else:
            super().keyPressEvent(event)

    def _click(self, point: QPointF) -> None:
        if self._placed is not None:
            self._placed.append(point)
            if len(self._placed) == len(_CORNERS):
                if self._reshape(self._placed):
                    self._finish()
                else:
                    self._placed = []
            self.update()
        elif self.chart:
            centers = self.chart.centers
            distances = np.linalg.norm(centers + 0.5 - (point.x(), point.y()), axis=1)
            if distances.min() < 0.7 * np.linalg.norm(centers[1] - centers[0]):
                self._choose(int(distances.argmin()))

    def _choose(self, index: int) -> None:
        self.select_patch(index)
        self.patch_selected.emit(index)

    def _handle_at(self, position: QPointF) -> int | None:
        if self._placed is None and self.tiles:
            for index, corner in enumerate(self._corners):
                offset = self.viewport.transform(self).map(corner) - position
                if offset.manhattanLength() <= 3 * _HANDLE_RADIUS:
                    return index
        return None

    def _drop_grid(self) -> None:
        seen = self.viewport.region(self)
        middle = QPointF(seen.left + seen.right, seen.top + seen.bottom) / 2
        reach = min((seen.right - seen.left) / COLUMNS, (seen.bottom - seen.top) / ROWS) / 4
        signs = (-1, -1), (1, -1), (1, 1), (-1, 1)
        if self._reshape([middle + QPointF(x * COLUMNS, y * ROWS) * reach for x, y in signs]):
            self._placed, self._corner = None, 0

    def _move_corner(self, point: QPointF) -> None:
        width, height = self.viewport.size
        inside = QPointF(min(max(point.x(), 0), width), min(max(point.y(), 0), height))
        self._reshape([inside if i == self._corner else old for i, old in enumerate(self._corners)])

    def _reshape(self, corners: list[QPointF]) -> bool:
        """Take `corners`, unless no chart could look like that."""
        outline = np.array([(point.x(), point.y()) for point in corners], np.float32) - 0.5
        if not cv2.isContourConvex(outline) or cv2.contourArea(outline) < _MIN_AREA:
            return False
        self._show_chart(Chart.from_corners(outline))
        self._unsent = True
        return True

    def _finish(self) -> None:
        self._send()
        self.stop_editing()

    def _send(self) -> None:
        if self._unsent:
            self._unsent = False
            self.chart_moved.emit(self.chart)

    def _show_chart(self, chart: Chart | None) -> None:
        self.chart = chart
        self._corners = _points(chart.corners) if chart else []
        self._boxes = [QPolygonF(_points(box[_CLOSED])) for box in chart.boxes] if chart else []
        if chart is None:
            self._corner = None
        self.update()


def _points(pixels: FloatArray) -> list[QPointF]:
    """A chart's points name pixels, whose middles lie half a pixel in."""
    return [QPointF(x + 0.5, y + 0.5) for x, y in pixels.tolist()]
