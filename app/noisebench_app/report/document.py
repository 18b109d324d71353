"""The report's text and layout, on A4."""

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
)

from noisebench import __version__
from noisebench.chart.layout import Chart
from noisebench.export.verdict import Verdict
from noisebench.image.encoding import Picture
from noisebench.model.profile import Profile
from noisebench_app import summary
from noisebench_app.markup import html_table, text
from noisebench_app.report import figures

_DPI = 96
_FOOTER = 24
_PAGES = 2
_GOOD, _DOUBTFUL, _BAD = "#1d8042", "#a86400", "#c62828"
# Font size in pixels, and the plots' height as a share of the usual: many findings or long notes
# tighten the report before they lengthen it.
_DENSITIES = ((11, 1.0), (10, 0.85), (9, 0.7), (8, 0.6))


def render(
    profile: Profile, picture: Picture | None, chart: Chart | None, verdict: Verdict | None
) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(_DPI)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(16, 14, 16, 10), QPageLayout.Unit.Millimeter)
    writer.setTitle("Camera noise calibration")
    writer.setCreator(f"Noisebench {__version__}")
    for font_size, height in _DENSITIES:
        document = _Document(QSizeF(writer.width(), writer.height() - _FOOTER), font_size, height)
        document.fill(profile, picture, chart, verdict)
        if document.pageCount() <= _PAGES:
            break
    _print(document, writer)
    return bytes(buffer.data().data())


class _Document(QTextDocument):
    def __init__(self, page: QSizeF, font_size: int, plot_height: float) -> None:
        super().__init__()
        font = QFont()
        font.setPixelSize(font_size)
        self.setDefaultFont(font)
        self.setDocumentMargin(0)
        self.setUseDesignMetrics(True)
        self.setPageSize(page)
        self._width, self._plot_height = int(page.width()), plot_height

    def fill(
        self,
        profile: Profile,
        picture: Picture | None,
        chart: Chart | None,
        verdict: Verdict | None,
    ) -> None:
        half = self._width // 2 - 8
        main = figures.main_plot(profile, int(1.3 * self._width), int(370 * self._plot_height))
        details = [
            _titled(title, self._image(plot, half))
            for title, plot in figures.detail_plots(
                profile, int(1.3 * half), int(270 * self._plot_height)
            )
        ]
        sensor = summary.sensor(profile)
        view = self._view(profile, picture, chart, half)
        front = [
            "<p style='font-size:22px; font-weight:600'>Camera noise calibration</p>",
            _banner(profile, verdict),
            _columns(html_table(summary.measurement(profile)), view),
            html_table(summary.noise(profile)),
            f"<p>{self._image(main, self._width)}</p>",
            html_table(summary.findings(profile)),
            html_table(summary.check(verdict)._replace(title="Check", notes=())) if verdict else "",
        ]
        self.setHtml("".join(front))
        back = [
            "<p style='font-size:2px; page-break-before:always'>&nbsp;</p>"
            * (self.pageCount() == 1),
            html_table(sensor) if sensor else "",
            *(_columns(*details[start : start + 2]) for start in range(0, len(details), 2)),
        ]
        self.setHtml("".join(front + back))

    def _view(
        self, profile: Profile, picture: Picture | None, chart: Chart | None, width: int
    ) -> str:
        if picture:
            image = figures.photograph(picture, chart)
            fitted = min(width, int(0.8 * width * image.width() / image.height()))
            return _titled("Chart" if chart else "Scene", self._image(image, fitted))
        if profile.patches:
            return _titled(
                "Chart, from the mean of each patch",
                self._image(figures.swatches(profile), width - 40),
            )
        return ""

    def _image(self, image: QImage, width: int) -> str:
        name = f"image{image.cacheKey()}"
        self.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        return (
            f"<img src='{name}' width='{width}' height='{width * image.height() // image.width()}'>"
        )


def _banner(profile: Profile, verdict: Verdict | None) -> str:
    color, word, reason = _judgment(profile, verdict)
    return (
        "<table width='100%' cellspacing='0' bgcolor='#f2f2f2' style='margin-top:8px'><tr>"
        f"<td bgcolor='{color}' valign='middle' style='padding:7px; color:white; white-space:pre'>"
        f"<b>Verdict: {word.upper()}</b></td>"
        f"<td width='100%' style='padding:7px'>{text(reason)}</td></tr></table>"
    )


def _judgment(profile: Profile, verdict: Verdict | None) -> tuple[str, str, str]:
    """A color, a word and the reason. With no check, the measurement itself is judged."""
    if verdict:
        colors = {"pass": _GOOD, "undecided": _DOUBTFUL, "fail": _BAD}
        return colors[verdict.outcome], verdict.outcome, verdict.summary
    known = f"The variance is known to ±{100 * (profile.precision or 0):.2g}% (95%). "
    reason = f"{known * bool(profile.precision)}It was not checked against limits."
    if profile.method in ("single-image", "paper", "ideal"):
        return _DOUBTFUL, "not calibrated", "No series of frames was measured."
    if any(finding.severity == "warning" for finding in profile.findings):
        return _DOUBTFUL, "measured, with warnings", f"{reason} See the findings."
    return _GOOD, "measured", reason


def _titled(title: str, image: str) -> str:
    return f"<p style='margin-bottom:3px'><b>{title}</b></p><p style='margin-top:0'>{image}</p>"


def _columns(left: str, right: str = "") -> str:
    cell = "<td width='50%' style='border:none; padding:7px {}px 7px 0'>{}</td>"
    cells = cell.format(14, left) + cell.format(0, right)
    return f"<table width='100%' cellspacing='0'><tr>{cells}</tr></table>"


def _print(document: QTextDocument, writer: QPdfWriter) -> None:
    width, height = document.pageSize().width(), document.pageSize().height()
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette.setColor(QPalette.ColorRole.Text, QColor("#1c1c1c"))
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for page in range(document.pageCount()):
            if page:
                writer.newPage()
            context.clip = QRectF(0, page * height, width, height)
            painter.save()
            painter.translate(0, -page * height)
            painter.setClipRect(context.clip)
            document.documentLayout().draw(painter, context)
            painter.restore()
            footer = f"Noisebench {__version__} · page {page + 1} of {document.pageCount()}"
            painter.setFont(document.defaultFont())
            painter.setPen(QColor("#707070"))
            corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
            painter.drawText(QRectF(0, height, width, _FOOTER), corner, footer)
