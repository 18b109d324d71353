"""The window's right-hand side: the Skellam plot above, one detail at a time below."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QSplitter,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from noisebench.model.profile import Profile
from noisebench_app.plots.curves import AllowancePlot, SnrPlot, SpatialPlot
from noisebench_app.plots.histogram import HistogramPlot
from noisebench_app.plots.skellam import ResidualPlot, SkellamPlot
from noisebench_app.plots.subject import ProfilePlot, Subject
from noisebench_app.plots.tables import FigureList, PatchTable

_AXIS_WIDTH = 52
_TURN_MS = 70
_View = ProfilePlot | PatchTable | FigureList


class AnalysisPanel(QWidget):
    """Selecting a patch in a plot or in the table selects it in all, and emits `patch_selected`."""

    patch_selected = Signal(int)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.subject = Subject()
        self.skellam, self.residuals = SkellamPlot(), ResidualPlot()
        self.histogram, self.table = HistogramPlot(), PatchTable()
        self.spatial, self.allowance, self.snr = SpatialPlot(), AllowancePlot(), SnrPlot()
        self.figures = FigureList()
        self._waiting: list[_View] = []
        self._turn = QTimer(self, singleShot=True, interval=_TURN_MS)
        self._turn.timeout.connect(self._redraw_next)
        self._channel = QComboBox()
        self._histogram_page = self._lay_out_histogram()
        self.plots, self.details = QTabWidget(), QTabWidget()
        for tabs, page, title, tip in (
            (self.plots, self._noise_page(), "Noise", "Noise against level, and how well it fits"),
            (
                self.plots,
                self.spatial,
                "Spatial",
                "Noise between pixels against noise between frames",
            ),
            (self.plots, self.allowance, "Allowance", "The largest difference that noise explains"),
            (self.plots, self.snr, "SNR", "Signal-to-noise ratio against level"),
            (self.details, self.table, "Patches", "Level and noise of each patch"),
            (self.details, self._histogram_page, "Histogram", "The selected patch's differences"),
            (self.details, self.figures, "Figures", "The fitted lines and the sensor's figures"),
        ):
            tabs.setDocumentMode(True)
            tabs.setTabToolTip(tabs.addTab(page, title), tip)
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.plots)
        splitter.addWidget(self.details)
        splitter.setSizes([600, 400])
        self.title = QLabel(textFormat=Qt.TextFormat.PlainText, margin=4, indent=4)
        self.title.setMinimumWidth(1)
        self.title.setProperty("role", "strong")
        self.title.setToolTip("The profile that these plots and figures show")
        self.set_title("")
        layout = _column(self)
        layout.addWidget(self.title)
        layout.addWidget(splitter, 1)
        for view in (self.skellam, self.residuals, self.table):
            view.patch_selected.connect(self._pick)

    def set_title(self, name: str) -> None:
        """A new title also undoes any zoom, which could leave another profile out of view."""
        title = name or "No profile in use"
        if title != self.title.text():
            self.title.setText(title)
            for plot in (self.skellam, self.histogram, self.spatial, self.allowance, self.snr):
                plot.reset_zoom()
            self.residuals.view.enableAutoRange(y=True)  # Its levels follow the plot above.

    def set_profile(self, profile: Profile | None, *, in_turns: bool = False) -> None:
        """`in_turns` redraws one view at a time, so that a live preview runs in between."""
        names = list(profile.channels) if profile else []
        if names != [self._channel.itemText(index) for index in range(self._channel.count())]:
            self._channel.clear()
            self._channel.addItems(names)
            self._channel.setCurrentIndex(min(1, len(names) - 1))
        for page in (self.table, self._histogram_page):
            self.details.setTabEnabled(
                self.details.indexOf(page), not profile or bool(profile.patches)
            )
        self._show(in_turns, profile=profile)

    def set_overlays(self, overlays: Mapping[str, Profile]) -> None:
        self._show(overlays=dict(overlays))

    def set_confidence(self, confidence: float) -> None:
        self.subject = replace(self.subject, confidence=confidence)
        self.histogram.set_subject(self.subject)
        self.allowance.set_subject(self.subject)

    def select_patch(self, index: int | None) -> None:
        """Show this patch's histogram; `index` runs from 0 to 23."""
        if index != self.subject.patch_index:
            self._show(patch_index=index)
            if self.subject.patch and not self.table.hasFocus():
                self.details.setCurrentWidget(self._histogram_page)

    def _pick(self, index: int) -> None:
        self.select_patch(index)
        self.patch_selected.emit(index)

    def _show(self, in_turns: bool = False, **changes: Any) -> None:
        self.subject = replace(self.subject, **changes)
        plots = self.skellam, self.residuals, self.histogram, self.spatial, self.allowance, self.snr
        views: list[_View] = [*plots, self.table, self.figures]
        if in_turns:
            self._waiting = views
            self._turn.start()
        else:
            self._waiting = []
            for view in views:
                view.set_subject(self.subject)

    def _redraw_next(self) -> None:
        while self._waiting:
            view = self._waiting.pop(0)
            view.set_subject(self.subject)
            if view.isVisible():
                self._turn.start()
                return

    def _noise_page(self) -> QWidget:
        page = QWidget()
        layout = _column(page)
        layout.addWidget(self.skellam, 5)
        layout.addWidget(self.residuals, 3)
        self.residuals.view.setXLink(self.skellam.view)
        for plot in (self.skellam, self.residuals):
            plot.getAxis("left").setWidth(_AXIS_WIDTH)
        return page

    def _lay_out_histogram(self) -> QWidget:
        logarithmic = QCheckBox("Log scale")
        logarithmic.setToolTip("Shows the tails, where the fits differ")
        logarithmic.toggled.connect(self._set_logarithmic)
        self._channel.setAccessibleName("Histogram channel")
        self._channel.currentIndexChanged.connect(self._set_channel)
        options = QHBoxLayout()
        options.setContentsMargins(8, 4, 8, 4)
        options.setSpacing(8)
        for widget in (QLabel("Channel"), self._channel, logarithmic):
            options.addWidget(widget)
        options.addStretch()
        page = QWidget()
        layout = _column(page)
        layout.addLayout(options)
        layout.addWidget(self.histogram)
        return page

    def _set_channel(self, index: int) -> None:
        self.histogram.channel = max(index, 0)
        self.histogram.refresh()

    def _set_logarithmic(self, logarithmic: bool) -> None:
        self.histogram.logarithmic = logarithmic
        self.histogram.refresh()
        self.histogram.reset_zoom()


def _column(widget: QWidget) -> QVBoxLayout:
    layout = QVBoxLayout(widget)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    return layout
