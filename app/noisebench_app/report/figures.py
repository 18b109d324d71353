"""The report's pictures, drawn for white paper."""

from collections.abc import Iterator

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPalette, QPen

from noisebench.chart.layout import COLUMNS, GRID, ROWS, Chart
from noisebench.image.display import to_display
from noisebench.image.encoding import Encoding, Picture
from noisebench.model.profile import Profile
from noisebench_app.plots.curves import SnrPlot, SpatialPlot
from noisebench_app.plots.histogram import HistogramPlot
from noisebench_app.plots.skellam import ResidualPlot, SkellamPlot
from noisebench_app.plots.subject import ProfilePlot, Subject

_SHARPNESS = 3
_PICTURE_WIDTH = 900
_MID_GRAY_PATCH = 21


def main_plot(profile: Profile, width: int, height: int) -> QImage:
    return _draw(SkellamPlot(), profile, width, height)


def detail_plots(profile: Profile, width: int, height: int) -> Iterator[tuple[str, QImage]]:
    """Each further plot for which the profile has data, with its title."""
    if any(channel.points for channel in profile.noise):
        yield "Measured against fitted variance", _draw(ResidualPlot(), profile, width, height)
    yield "Signal-to-noise ratio", _draw(SnrPlot(), profile, width, height)
    if (patch := Subject(profile, patch_index=_MID_GRAY_PATCH).patch) and patch.pixels:
        histogram = HistogramPlot()
        histogram.channel = min(1, len(profile.noise) - 1)
        channel, confidence = profile.channels[histogram.channel], histogram.subject.confidence
        title = f"Differences between frames, {channel}, at {confidence:.0%} confidence"
        yield title, _draw(histogram, profile, width, height)
    if profile.spatial and profile.spatial.ratios:
        yield "Noise between pixels", _draw(SpatialPlot(), profile, width, height)


def photograph(picture: Picture, chart: Chart | None) -> QImage:
    """A frame, with the measured boxes outlined."""
    shown = to_display(*picture, balance=True)
    scale = _PICTURE_WIDTH / max(shown.shape[:2])
    small = cv2.resize(shown, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    height, width = small.shape[:2]
    image = QImage(small.data, width, height, 3 * width, QImage.Format.Format_RGB888)
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(Qt.GlobalColor.white, 2))
        for box in chart.boxes[chart.visible] * scale if chart else ():
            painter.drawPolygon([QPointF(x, y) for x, y in box])
    return image


def swatches(profile: Profile) -> QImage:
    """The chart as the camera saw it, from each patch's mean levels."""
    pitch = _PICTURE_WIDTH // (COLUMNS + 1)
    image = QImage(
        round((COLUMNS + 0.3) * pitch), round((ROWS + 0.3) * pitch), QImage.Format.Format_RGB32
    )
    image.fill(QColor(30, 30, 30))
    means = np.array([[channel.mean for channel in patch.channels] for patch in profile.patches])
    rgb = means[None, :, {1: [0, 0, 0], 3: [0, 1, 2], 4: [0, 1, 3]}[len(profile.noise)]]
    stored = rgb.clip(0, 255).astype(np.uint8) if profile.white_level == 255 else rgb
    colors = to_display(stored, Encoding(None, profile.black_level, profile.white_level))[0]
    with QPainter(image) as painter:
        font = QFont()
        font.setPixelSize(pitch // 5)
        painter.setFont(font)
        for patch, color in zip(profile.patches, colors, strict=True):
            left, top = (GRID[patch.number - 1] + 0.15 - 0.44) * pitch
            box, fill = QRectF(left, top, 0.88 * pitch, 0.88 * pitch), QColor(*color.tolist())
            painter.fillRect(box, fill)
            painter.setPen(QColor("black" if fill.lightness() > 120 else "white"))
            label = str(patch.number) if patch.pixels else "covered"
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, label)
    return image


def _draw(plot: ProfilePlot, profile: Profile, width: int, height: int) -> QImage:
    paper = QPalette()
    paper.setColor(QPalette.ColorRole.Base, QColor("white"))
    paper.setColor(QPalette.ColorRole.Text, QColor("#1c1c1c"))
    paper.setColor(QPalette.ColorRole.PlaceholderText, QColor("#606060"))
    plot.setPalette(paper)
    plot.set_subject(
        Subject(profile, patch_index=_MID_GRAY_PATCH if isinstance(plot, HistogramPlot) else None)
    )
    plot.show_offscreen(width, height)
    image = plot.picture(_SHARPNESS)
    plot.hide()
    plot.deleteLater()
    return image
