"""The plain and compensated curves with the posterior band, and the bias that is removed."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QWidget

from noisebench_app.gui.stage.controls import row
from noisebench_app.plots.base import DASHED, Plot, channel_keys, channel_style

if TYPE_CHECKING:
    from noisebench.tone import Response

_SHOWN = np.linspace(0, 1, 128) ** 2
"""Where the curves are sampled: closest in the shadows, where they bend."""
_HEADROOM = 0.35
_UNSEEN = "#00000000"


class TonePlots(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._responses: tuple[Response, ...] = ()
        self.curves = Plot("Level (DN)", "Output (%)")
        self.curves.setToolTip(
            "What each level becomes. The band holds the output of the noise-free pixel,\n"
            "at the slider's confidence."
        )
        self.bias = Plot("Level (DN)", "Bias (%)")
        self.bias.setToolTip(
            "The bias removed: plain less compensated output, in percent of white."
        )
        self.setLayout(row(self.curves, self.bias))
        self.setMinimumHeight(130)
        self.setMaximumHeight(260)

    def show_responses(self, responses: tuple["Response", ...]) -> None:
        if responses is not self._responses:
            self._responses = responses
            self._draw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._draw()

    def _draw(self) -> None:
        curves, bias, ink = self.curves, self.bias, self.palette().text().color().name()
        with curves.drawing(), bias.drawing():
            if not self._responses:
                return
            for response in self._responses:
                shown = np.unique(np.rint(_SHOWN * (len(response.levels) - 1)).astype(int))
                levels, color = response.levels[shown], channel_style(response.name).color
                low, high = 100 * response.low[shown], 100 * response.high[shown]
                curves.band(levels, low, high, color, alpha=90 // len(self._responses))
                curves.line(levels, 100 * response.compensated[shown], color, width=1)
                bias.line(levels, 100 * response.bias[shown], color, width=1)
            curves.line(levels, 100 * response.plain[shown], ink, DASHED, width=1)
            curves.set_legend([("╌", ink, "plain"), ("━", color, "compensated")])
            keys = channel_keys(response.name for response in self._responses)
            bias.set_legend([("", ink, "removed from"), *keys])
            # Unseen, these keep the axes from jittering and the curves clear of the legends.
            biases = 100 * np.concatenate([response.bias for response in self._responses])
            least, most = np.floor(biases.min()), np.ceil(biases.max())
            bias.line(levels[:2], (least, most + _HEADROOM * (most - least)), _UNSEEN)
            curves.line(levels[:2], (0, 100 + 50 * _HEADROOM), _UNSEEN)
