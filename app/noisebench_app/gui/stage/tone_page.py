"""The Tone page: the plain curve beside the one that compensates for the camera's noise."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal

from noisebench.image.average import sample
from noisebench.image.encoding import Picture
from noisebench_app.gui.stage.controls import Dial, choice, row, switch
from noisebench_app.gui.stage.page import Page
from noisebench_app.gui.stage.scene import Scene
from noisebench_app.gui.stage.split_canvas import SplitCanvas
from noisebench_app.gui.stage.tiles import Region
from noisebench_app.gui.stage.tone_plots import TonePlots
from noisebench_app.gui.stage.tone_preview import TonePreview, ToneRenderer, ToneSettings
from noisebench_app.gui.stage.viewport import Viewport

_CURVES = {
    "Gamma": ("Gamma", "a power law, as displays use."),
    "Log": ("Log", "equal steps for equal ratios of light."),
    "Hill": ("Hill", "an S-curve, like the eye's response."),
}
_COMPENSATIONS = {
    "Bayes": ("bayes", "the mean output of the clean levels that could have given a pixel (NBC2)."),
    "Scaled": ("scaled", "the curve less a multiple of its bias (NBC1)."),
    "None": ("none", "the plain curve."),
}
_PRIORS = {
    "Estimated": (False, "the clean histogram is worked out from the noisy image."),
    "Average": (True, "it is taken from the average of the frames, while the scene is still."),
}
_DENOISERS = {
    "Off": (False, "every frame is shown."),
    "Model": (True, "freezes the frame, and removes the noise that the profile predicts."),
    "NLM": ("nlm", "freezes the frame, and applies the paper's non-local means."),
}


def _tenths(low: int, high: int) -> list[float]:
    return [tenths / 10 for tenths in range(low, high + 1)]


class TonePage(Page[TonePreview]):
    freeze_wanted = Signal()

    title = "Tone"
    meaning = "By the model, the band misses the noise-free output of 1 pixel in {}."
    needs_profile = "Compensation needs the camera's noise. Press Measure, or open a saved profile."

    def __init__(self, viewport: Viewport) -> None:
        super().__init__(SplitCanvas(viewport, "Plain and compensated tone mapping", "Plain"))
        self._renderer = ToneRenderer()
        self.curve = choice("tone_curve", "Curve", _CURVES)
        strengths = [step * 10**power for power in range(4) for step in (1, 1.5, 2, 3, 5, 7)]
        midpoints = [hundredths / 100 for hundredths in range(1, 81)]
        self.dials = {
            "Gamma": [Dial("gamma", "γ", _tenths(10, 60), 3, "Higher lifts the shadows more.")],
            "Log": [Dial("log", "Strength", strengths, 100, "Higher lifts the shadows more.")],
            "Hill": [
                Dial("hill_midpoint", "Midpoint", midpoints, 0.18, "Lower brightens the image."),
                Dial("hill_exponent", "Exponent", _tenths(4, 30), 1, "Higher adds contrast."),
            ],
        }
        self.compensation = choice("tone_compensation", "Compensation", _COMPENSATIONS)
        self.prior = choice("tone_prior", "Prior", _PRIORS)
        self.denoise = choice("", "Denoise", _DENOISERS)
        self.show_plots = switch("tone_plots", "Plots", "Show the curves and the bias.", on=True)
        self.plots = TonePlots()
        dials = [dial for group in self.dials.values() for dial in group]
        self.rows.addLayout(row(self.curve, *dials))
        self.rows.addLayout(row(self.compensation, self.prior, self.denoise, None, self.show_plots))
        self.rows.addWidget(self.canvas, stretch=2)
        self.rows.addWidget(self.plots, stretch=1)
        self.show_plots.toggled.connect(self._offer_plots)
        self.curve.currentIndexChanged.connect(self._show_dials)
        self.denoise.currentIndexChanged.connect(self._freeze_to_denoise)
        for box in (self.curve, self.compensation, self.prior, self.denoise):
            box.currentIndexChanged.connect(self.changed)
        for dial in dials:
            dial.changed.connect(self.changed)
        self._show_dials()

    def observe(self, picture: Picture) -> None:
        """Note a frame for the average, even while hidden: a file's frames pass only once."""
        self._renderer.arrived.append(sample(picture.pixels))

    def forget_frames(self) -> None:
        self._renderer = ToneRenderer()

    def stop_denoising(self) -> None:
        self.denoise.setCurrentIndex(0)

    def job(self, scene: Scene, region: Region) -> Callable[[], TonePreview]:
        settings = self._settings()
        if settings.denoise and self.preview and self.preview.settings != settings:
            self.canvas.caption = "Denoising…"
            self.canvas.update()
        return partial(self._renderer.render, scene, region, settings)

    def present(self, preview: TonePreview) -> None:
        waiting = self._settings().denoise and preview.settings != self._settings()
        caption = "Denoising…" if waiting else _treatment(preview.settings).capitalize()
        self.canvas.show_tiles(*preview.tiles, caption=caption)
        self._offer_plots()
        self.plots.show_responses(preview.figures.responses)
        self.remarked.emit(_gain(preview), False)

    def say(self, title: str, detail: str) -> None:
        super().say(title, detail)
        self._offer_plots()
        self.plots.show_responses(())

    def _offer_plots(self) -> None:
        self.plots.setVisible(self.show_plots.isChecked() and not any(self.canvas.message))

    def _settings(self) -> ToneSettings:
        curve = self.curve.currentData()
        return ToneSettings(
            curve,
            tuple(dial.value for dial in self.dials[curve]),
            self.compensation.currentData(),
            self.prior.currentData(),
            self.denoise.currentData(),
        )

    def _show_dials(self) -> None:
        for curve, dials in self.dials.items():
            for dial in dials:
                dial.setVisible(curve == self.curve.currentData())

    def _freeze_to_denoise(self) -> None:
        if self.denoise.currentData():
            self.freeze_wanted.emit()


def _treatment(settings: ToneSettings) -> str:
    if settings.denoise:
        return "denoised"
    return "plain" if settings.compensation == "none" else "compensated"


def _gain(preview: TonePreview) -> str:
    if gain := preview.figures.gain:
        return (
            f"PSNR: plain {gain.plain:.1f} dB, {_treatment(preview.settings)} "
            f"{gain.compensated:.1f} dB ({gain.compensated - gain.plain:+.2f}), "
            f"vs. the average of {gain.others} other frames."
        )
    lacking = "No PSNR, and the prior is estimated" if preview.settings.average_prior else "No PSNR"
    if preview.figures.moving:
        return f"{lacking}: the frames differ by more than the profile's noise."
    return f"{lacking}: that takes several frames of a still scene."
