"""The plain and compensated curves with the posterior band, and the bias that is removed."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QWidget

from noisebench_app.gui.stage.controls import row
from noisebench_app.plots.base import DASHED, Plot, channel_keys, channel_style

if TYPE_CHECKING:
    from noisebench.tone import Response

_SHOWN = np.linspace(0, 1, 128) ** 2
"""Where the curves are sampled: closest in the shadows, where they bend."""


class TonePlots(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.curves = Plot("Level (DN)", "Output (%)")
        self.curves.setToolTip(
            "What each level becomes. The band holds the output of the noise-free pixel,\n"
            "at the slider's confidence."
        )
        self.bias = Plot("Level (DN)", "Bias removed (%)")
        self.bias.setToolTip("The plain output less the compensated one, in percent of white.")
        self._responses: tuple[Response, ...] = ()
        self.setLayout(row(self.curves, self.bias))
        self.setMinimumHeight(130)
        self.setMaximumHeight(260)

    def show_responses(self, responses: tuple["Response", ...]) -> None:
        if responses is self._responses:
            return
        self._responses, curves = responses, self.curves
        with curves.drawing(), self.bias.drawing():
            for response in responses:
                shown = np.unique(np.rint(_SHOWN * (len(response.levels) - 1)).astype(int))
                levels, color = response.levels[shown], channel_style(response.name).color
                curves.band(
                    levels, 100 * response.low[shown], 100 * response.high[shown], color, 30
                )
                curves.line(levels, 100 * response.compensated[shown], color, width=1)
                self.bias.line(levels, 100 * response.bias[shown], color, width=1)
            if responses:
                curves.line(levels, 100 * responses[-1].plain[shown], curves.ink, DASHED, width=1)
                curves.set_legend([("╌", curves.ink, "plain"), ("━", curves.muted, "compensated")])
                self.bias.set_legend(channel_keys(response.name for response in responses))
