"""A widget that shows one tile of an image, with zoom, pan and a message in its place."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from noisebench_app.gui.stage.tiles import Tile
from noisebench_app.gui.stage.viewport import ZOOM_STEP, Viewport

Align = Qt.AlignmentFlag
TOP_LEFT = Align.AlignTop | Align.AlignLeft
TOP_RIGHT = Align.AlignTop | Align.AlignRight
BOTTOM = Align.AlignBottom | Align.AlignHCenter
SHADE = QColor(0, 0, 0, 170)
ARROWS: dict[int, QPointF] = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}
_PAN_STEP = 40
_CLICK_SLACK = 4


class Canvas(QWidget):
    """Subclasses draw over the image in `paint_over`."""

    resized = Signal()
    clicked = Signal(QPointF)
    pointed = Signal(object)
    """The `(x, y)` of the pixel under the pointer, or `None`."""

    def __init__(self, viewport: Viewport, name: str) -> None:
        super().__init__()
        self.viewport = viewport
        self.tiles: tuple[Tile, ...] = ()
        self.message = ("", "")
        self.caption = ""
        self._pressed: QPointF | None = None
        self._panned = False
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 120)
        self.setCursor(Qt.CursorShape.CrossCursor)
        viewport.changed.connect(self.update)

    def show_tiles(self, *tiles: Tile, caption: str = "") -> None:
        self.tiles, self.caption, self.message = tiles, caption, ("", "")
        self.update()

    def show_message(self, title: str, detail: str = "") -> None:
        if self.tiles or self.message != (title, detail):
            self.tiles, self.message = (), (title, detail)
            self.update()

    def paint_over(self, painter: QPainter) -> None:
        self.paint_badge(painter, self.caption, TOP_LEFT)

    def paint_tile(self, painter: QPainter, tile: Tile) -> None:
        pixels, region = tile
        height, width = pixels.shape[:2]
        image = QImage(pixels.data, width, height, pixels.strides[0], QImage.Format.Format_RGB888)
        place = QRectF(QPointF(region.left, region.top), QPointF(region.right, region.bottom))
        place = self.viewport.transform(self).mapRect(place)
        ratio = self.devicePixelRatioF()
        if abs(place.width() * ratio - width) < 1:
            # Pixel for pixel: the least rescaling could drop a one-pixel line.
            image.setDevicePixelRatio(ratio)
            painter.drawImage(QPointF((place.topLeft() * ratio).toPoint()) / ratio, image)
        else:
            painter.drawImage(place, image)

    def paint_badge(self, painter: QPainter, text: str, corner: Qt.AlignmentFlag) -> None:
        """Plain text on a dark plate, legible over any picture."""
        if text:
            flags = corner.value | Qt.TextFlag.TextWordWrap.value
            box = painter.boundingRect(QRectF(self.rect().adjusted(14, 11, -14, -11)), flags, text)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(SHADE)
            painter.drawRoundedRect(box.adjusted(-7, -4, 7, 4), 4, 4)
            painter.setPen(Qt.GlobalColor.white)
            painter.drawText(box, flags, text)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            # A neutral surround does not tint the image.
            gray = 24 if self.palette().window().color().lightness() < 128 else 218
            painter.fillRect(self.rect(), QColor(gray, gray, gray))
            if self.tiles:
                self.paint_tile(painter, self.tiles[0])
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self.paint_over(painter)
            else:
                self._paint_message(painter)
            by_keyboard = self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
            if self.hasFocus() and by_keyboard:
                painter.setPen(QPen(self.palette().highlight(), 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(self.rect().adjusted(1, 1, -1, -1))

    def _paint_message(self, painter: QPainter) -> None:
        title, detail = self.message
        width, middle = min(440, self.width() - 32), self.height() / 2 - 8
        left = (self.width() - width) / 2
        centered = Align.AlignHCenter.value | Qt.TextFlag.TextWordWrap.value
        painter.setPen(self.palette().windowText().color())
        painter.drawText(QRectF(left, middle + 8, width, middle), centered, detail)
        font = self.font()
        font.setPointSizeF(self.fontInfo().pointSizeF() * 1.25)
        font.setBold(True)
        painter.setFont(font)
        painter.drawText(QRectF(left, 0, width, middle), centered | Align.AlignBottom.value, title)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self.resized.emit()
        elif event.type() == QEvent.Type.Leave:
            self.pointed.emit(None)
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.tiles and (notches := event.angleDelta().y() / 120):
            zoom = self.viewport.zoom(self) * ZOOM_STEP**notches
            self.viewport.zoom_to(self, zoom, event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.tiles and event.button() != Qt.MouseButton.RightButton:
            self._pressed, self._panned = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None:
            shift = event.position() - self._pressed
            if self._panned or shift.manhattanLength() > _CLICK_SLACK:
                self._pressed, self._panned = event.position(), True
                self.viewport.pan(self, shift)
        self.pointed.emit(self._pixel_at(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None and not self._panned:
            self.clicked.emit(self.viewport.to_image(self, event.position()))
        self._pressed = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            self.viewport.pan(self, ARROWS[event.key()] * -_PAN_STEP)
            self.pointed.emit(self._pixel_at(QRectF(self.rect()).center()))
        else:
            super().keyPressEvent(event)

    def _pixel_at(self, position: QPointF) -> tuple[int, int] | None:
        point = self.viewport.to_image(self, position)
        width, height = self.viewport.size
        inside = self.tiles and 0 <= point.x() < width and 0 <= point.y() < height
        return (int(point.x()), int(point.y())) if inside else None
