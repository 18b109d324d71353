"""What every plot shares: the theme, channel styles, zoom, a hover read-out, copy and save."""

import html
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QAction, QColor, QImage, QKeySequence, QMouseEvent, QPainter, QPalette
from PySide6.QtWidgets import QApplication, QGraphicsPathItem, QMessageBox

from noisebench.errors import NoisebenchError
from noisebench.files import StrPath, replacing
from noisebench_app import dialogs

SOLID, DASHED, DOTTED = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine


class ChannelStyle(NamedTuple):
    """Channels differ in marker as well as color. The colors read on light and on dark."""

    color: str
    symbol: str
    glyph: str


_STYLES = {
    "Y": ChannelStyle("#b8862d", "o", "●"),
    "R": ChannelStyle("#e5484d", "o", "●"),
    "G": ChannelStyle("#2fa35c", "t1", "▲"),
    "Gr": ChannelStyle("#2fa35c", "t1", "▲"),
    "Gb": ChannelStyle("#8fa31e", "t", "▼"),
    "B": ChannelStyle("#3e8ef0", "s", "■"),
}


def channel_style(name: str) -> ChannelStyle:
    return _STYLES[name]


def channel_keys(names: Iterable[str]) -> list[tuple[str, str, str]]:
    """Legend entries for these channels."""
    return [(_STYLES[name].glyph, _STYLES[name].color, name) for name in names]


class _Backdrop(QGraphicsPathItem):
    """A shape that the axes make no room for."""

    def dataBounds(self, *_: object, **__: object) -> None:
        return None


class _ShortAxis(pg.AxisItem):
    """Writes 250,000 as 250k, so that a 16-bit camera's variances fit beside the plot."""

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.logMode or max(map(abs, values), default=0) < 10_000:
            return list(super().tickStrings(values, scale, spacing))
        return [pg.siFormat(value, precision=4).replace(" ", "") for value in values]


class Plot(pg.PlotWidget):
    """Wheel zooms, drag pans, a double click shows everything.

    Draw inside `with plot.drawing():`. It reuses the last drawing's items, since making and
    collecting pyqtgraph items several times a second is slow and unsafe beside other threads.
    """

    _ready = False

    def __init__(self, x_label: str, y_label: str) -> None:
        super().__init__(enableMenu=False, axisItems={"left": _ShortAxis("left")})
        self._titles = {"bottom": x_label, "left": y_label}
        self._pool: defaultdict[Callable[[], Any], list[Any]] = defaultdict(list)
        self._used: defaultdict[Callable[[], Any], int] = defaultdict(int)
        self.view = self.getPlotItem().getViewBox()
        self._legend, self._hint, self._readout = (pg.TextItem() for _ in range(3))
        for item, anchor in ((self._legend, 0), (self._hint, 0.5), (self._readout, 1)):
            item.setParentItem(self.view)
            item.setAnchor((anchor, anchor))
        self.view.sigResized.connect(self._place_texts)
        self.getPlotItem().hideButtons()
        self.getPlotItem().setContentsMargins(2, 8, 10, 2)
        self.showGrid(x=True, y=True, alpha=0.12)
        for axis in self._titles:
            self.getAxis(axis).enableAutoSIPrefix(False)
            self.getAxis(axis).setStyle(maxTickLevel=1)
        self.setAccessibleName(f"Plot of {y_label} against {x_label}")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._add_action("Copy plot", QKeySequence(QKeySequence.StandardKey.Copy), self.copy)
        self._add_action("Save plot…", QKeySequence("S"), self._ask_to_save)
        self._add_action("Show everything", QKeySequence("Home"), self.reset_zoom)
        self._ready = True
        self.apply_palette()

    @property
    def ink(self) -> str:
        """The color of text on this plot."""
        return str(self.palette().color(QPalette.ColorRole.Text).name())

    @property
    def muted(self) -> str:
        return str(self.palette().color(QPalette.ColorRole.PlaceholderText).name())

    @contextmanager
    def drawing(self) -> Iterator[None]:
        """Replace everything that was drawn by what is drawn inside this block."""
        self._used.clear()
        self.set_legend([])
        self.set_hint("")
        yield
        for kind, items in self._pool.items():
            for index, item in enumerate(items):
                item.setVisible(index < self._used[kind])
        numbered = any(self._used.values())  # The axes of an empty plot mean nothing.
        for axis in map(self.getAxis, self._titles):
            if axis.style["showValues"] != numbered:
                axis.setStyle(showValues=numbered)

    def line(
        self, x: ArrayLike, y: ArrayLike, color: str, style: Qt.PenStyle = SOLID, width: float = 1.5
    ) -> None:
        """A NaN in `y` leaves a gap."""
        pen = pg.mkPen(color, width=width * self.devicePixelRatioF(), style=style)
        points = np.asarray(x, float), np.asarray(y, float)
        self._next(pg.PlotCurveItem).setData(*points, pen=pen, connect="finite", antialias=True)

    def markers(
        self,
        x: ArrayLike,
        y: ArrayLike,
        color: str,
        symbol: str,
        size: int = 7,
        filled: bool = True,
    ) -> None:
        outline = pg.mkPen(color, width=self.devicePixelRatioF())
        pen, brush = (None, color) if filled else (outline, None)
        item = self._next(pg.ScatterPlotItem)
        item.setData(x=x, y=y, symbol=symbol, size=size, pen=pen, brush=brush, antialias=True)
        item.setZValue(1)

    def band(
        self,
        x: ArrayLike,
        low: ArrayLike,
        high: ArrayLike,
        color: str,
        alpha: int = 50,
        *,
        framed: bool = True,
    ) -> None:
        """Unless it is `framed`, the band may run off the plot."""
        across, low, high = np.broadcast_arrays(x, low, high)
        shade = QColor(color)
        shade.setAlpha(alpha)
        item = self._next(QGraphicsPathItem if framed else _Backdrop)
        item.setPath(pg.arrayToQPath(np.r_[across, across[::-1]], np.r_[low, high[::-1]]))
        item.setPen(pg.mkPen(None))
        item.setBrush(shade)
        item.setZValue(-1)

    def keep_in_view(self, x: float, low: float, high: float) -> None:
        self.band([x, x], low, high, self.ink, alpha=0)

    def set_legend(self, keys: Iterable[tuple[str, str, str]]) -> None:
        """Each key is a glyph, its color and plain text."""
        entries = "&nbsp;&nbsp; ".join(
            f"<span style='color:{color}'>{glyph}</span>&nbsp;"
            + html.escape(text).replace(" ", "&nbsp;")
            for glyph, color, text in keys
        )
        self._legend.setHtml(f"<span style='color:{self.ink}'>{entries}</span>")

    def set_hint(self, text: str) -> None:
        """Say in the middle of the plot why it is empty."""
        self._hint.setHtml(f"<center style='color:{self.muted}'>{html.escape(text)}</center>")
        self._place_texts()

    def describe(self, x: float, y: float) -> str:
        """The read-out for the pointer at this place."""
        return f"{x:.4g}, {y:.4g}"

    def reset_zoom(self) -> None:
        self.view.enableAutoRange()

    def picture(self, scale: float = 2) -> QImage:
        """The plot as it stands, with `scale` pixels for each one on screen."""
        self._readout.hide()
        area = QRectF(self.getPlotItem().sceneBoundingRect())
        image = QImage((area.size() * scale).toSize(), QImage.Format.Format_RGB32)
        image.fill(self.palette().color(QPalette.ColorRole.Base))
        curves, scatters = self._pool[pg.PlotCurveItem], self._pool[pg.ScatterPlotItem]
        # Pens and markers are sized in device pixels, so they must be told of the larger scale.
        self._scale_pens(curves, scale / self.devicePixelRatioF())
        for item in scatters:
            item.setExportMode(True, {"resolutionScale": scale, "antialias": True})
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.scene().prepareForPaint()
            self.scene().render(painter, QRectF(image.rect()), area)
        for item in scatters:
            item.setExportMode(False)
        self._scale_pens(curves, self.devicePixelRatioF() / scale)
        return image

    @staticmethod
    def _scale_pens(curves: list[Any], factor: float) -> None:
        for pen in (curve.opts["pen"] for curve in curves):
            pen.setWidthF(pen.widthF() * factor)

    def copy(self) -> None:
        QApplication.clipboard().setImage(self.picture())

    def save(self, path: StrPath) -> None:
        with replacing(path) as scratch:
            if not self.picture().save(str(scratch)):
                raise NoisebenchError(f"Cannot write {path}. Name a .png file on a disk with room.")

    def apply_palette(self) -> None:
        paper = self.palette().color(QPalette.ColorRole.Base)
        self.setBackground(paper)
        self._readout.fill = pg.mkBrush(paper)
        self._readout.setColor(self.ink)
        for name, title in self._titles.items():
            self.getAxis(name).setPen(self.muted)
            self.getAxis(name).setTextPen(self.muted)
            self.getAxis(name).setLabel(title, color=self.ink)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if self._ready and event.type() == QEvent.Type.PaletteChange:
            self.apply_palette()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        place = self.data_position(event)
        self._readout.setText(self.describe(place.x(), place.y()))
        self._readout.setVisible(not self._hint.toPlainText())

    def mouseDoubleClickEvent(self, _: QMouseEvent) -> None:
        self.reset_zoom()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._readout.hide()

    def data_position(self, event: QMouseEvent) -> QPointF:
        return QPointF(self.view.mapSceneToView(self.mapToScene(event.position().toPoint())))

    def _next(self, kind: Callable[[], Any]) -> Any:
        items = self._pool[kind]
        if self._used[kind] == len(items):
            items.append(kind())
            self.view.addItem(items[-1])
        self._used[kind] += 1
        return items[self._used[kind] - 1]

    def _place_texts(self) -> None:
        width, height = self.view.width(), self.view.height()
        self._legend.setTextWidth(width - 8)
        self._legend.setPos(4, 0)
        self._hint.setTextWidth(0.8 * width)
        self._hint.setPos(width / 2, height / 2)
        self._readout.setPos(width - 2, height - 2)

    def _add_action(self, text: str, keys: QKeySequence, slot: Callable[[], None]) -> None:
        action = QAction(text, self)
        action.setShortcut(keys)
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(slot)
        self.addAction(action)

    def _ask_to_save(self) -> None:
        kinds = {"PNG image (*.png)": ".png"}
        dialogs.save_file(self, "Save plot", "plot", kinds, self._save_or_explain)

    def _save_or_explain(self, path: StrPath) -> None:
        try:
            self.save(path)
        except NoisebenchError as error:
            box = QMessageBox(QMessageBox.Icon.Warning, "Save plot", str(error), parent=self)
            box.setTextFormat(Qt.TextFormat.PlainText)
            box.open()
