"""Where the chart is: followed while the technician aims, or placed by hand."""

import time

from PySide6.QtCore import QObject, Signal

from noisebench.chart import follow_chart
from noisebench.chart.layout import Chart
from noisebench.image.encoding import Picture
from noisebench_app.gui.control.background import Background
from noisebench_app.gui.control.sources import Sources
from noisebench_app.gui.views.window import Window

_FOLLOW_PERIOD_S = 0.15
_SEARCH_PERIOD_S = 0.6


class Aiming(QObject):
    changed = Signal()
    overruled = Signal()
    """The user moved the chart, or gave it back to the finder."""

    def __init__(self, window: Window, background: Background, sources: Sources) -> None:
        super().__init__()
        self._window, self._background, self._sources = window, background, sources
        self.chart: Chart | None = None
        self.by_hand = False
        self._view: object = None
        self._searched: Picture | None = None
        self._search: object = None
        self._due = 0.0
        window.stage.chart_moved.connect(self._place)
        window.commands.find_chart.triggered.connect(self._find_again)

    @property
    def placed(self) -> Chart | None:
        """The chart, if the user placed it. Otherwise a measurement finds it itself."""
        return self.chart if self.by_hand else None

    def tick(self, *, measuring: bool) -> None:
        picture = self._sources.picture
        view = picture and (self._sources.feed, picture.pixels.shape[:2])
        if view != self._view:
            self._view = view
            self._forget()
        idle = not (measuring or self.by_hand or self._search) and time.monotonic() >= self._due
        if idle and picture and picture is not self._searched:
            self._follow(picture)

    def adopt(self, chart: Chart | None) -> None:
        """Show the chart that a measurement is using."""
        self._search = None
        if chart is not self.chart:
            self._show(chart)

    def _follow(self, picture: Picture) -> None:
        def found(chart: Chart | None) -> None:
            if self._search is search:
                self._search = None
                self._due = time.monotonic() + (_FOLLOW_PERIOD_S if chart else _SEARCH_PERIOD_S)
                self._show(chart)

        previous, self._searched = self.chart, picture
        self._search = search = object()
        self._background.run(
            lambda: follow_chart(picture.pixels, previous, bayer=picture.encoding.bayer), found
        )

    def _forget(self) -> None:
        self.by_hand, self._searched, self._search, self._due = False, None, None, 0.0
        self._show(None)

    def _find_again(self) -> None:
        self._forget()
        self.overruled.emit()

    def _place(self, chart: Chart) -> None:
        self.by_hand, self._search = True, None
        self._show(chart)
        self.overruled.emit()

    def _show(self, chart: Chart | None) -> None:
        self._window.chart_page.show_chart(
            chart, by_hand=self.by_hand, searched=self._searched is not None
        )
        if chart is not self.chart:
            self.chart = chart
            self._window.stage.set_chart(chart)
            self.changed.emit()
