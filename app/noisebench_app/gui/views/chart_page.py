"""Step 2: the chart."""

from PySide6.QtGui import QAction

from noisebench.chart.layout import Chart
from noisebench_app.gui import theme
from noisebench_app.gui.views import parts

_ADVICE = (
    "Fix the camera and the chart so that neither can move.",
    "Light the chart evenly with a steady lamp, and avoid glare.",
    "Raise the exposure until the white patch is bright but not striped: stripes mark clipping.",
    "If the boxes are off their patches, drag the four corners.",
)


class ChartPage(parts.Page):
    def __init__(self, find: QAction, place: QAction) -> None:
        super().__init__()
        place.setIcon(theme.icon("vector-square-edit"))
        place.setIconText("Place it by hand")
        self.status = parts.text()
        self._card = parts.Card(theme.icon("magnify"), parts.column(self.status))
        self.fill(
            parts.text("ColorChecker", "heading"),
            self._card,
            parts.button(find),
            parts.button(place),
            parts.text("For a good measurement", "heading"),
            *(parts.text(advice, "muted") for advice in _ADVICE),
        )
        self.show_chart(None, by_hand=False, searched=False)

    def show_chart(self, chart: Chart | None, *, by_hand: bool, searched: bool) -> None:
        icon = theme.icon("check-circle", "good")
        if chart and by_hand:
            message = "Placed by hand. It stays where you put it."
        elif chart:
            message = f"Found: {chart.visible.sum()} of {len(chart.visible)} patches."
        elif searched:
            icon = theme.icon("information", "accent")
            message = "No chart is in view. The whole static scene will be measured instead."
        else:
            icon, message = theme.icon("magnify", "muted"), "Looking for the chart."
        if message != self.status.text():
            self.status.setText(message)
            self._card.glyph.set_icon(icon)
