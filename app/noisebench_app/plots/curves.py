"""Plots that follow from the noise model: ergodicity, the allowance, and SNR."""

import numpy as np

from noisebench.model.profile import Profile
from noisebench_app.plots.base import DASHED, DOTTED, channel_keys, channel_style
from noisebench_app.plots.subject import ProfilePlot, level_axis


class SpatialPlot(ProfilePlot):
    """Spatial beside temporal parameters (Hwang et al. 2007, figure 5).

    A dip at small disparities reveals demosaicing; a level above 1, fixed-pattern noise.
    """

    def __init__(self) -> None:
        super().__init__("Disparity (pixels)", "Spatial μ / temporal μ")

    def draw(self, profile: Profile) -> None:
        if not profile.spatial or not profile.spatial.ratios:
            self.set_hint("This profile holds no spatial measurement.")
            return
        ratios = np.array(profile.spatial.ratios)
        disparities = np.arange(1, ratios.shape[1] + 1)
        self.line(disparities[[0, -1]], [1, 1], self.ink, DASHED, 1)
        self.keep_in_view(1, 0, max(1.4, 1.3 * ratios.max()))
        for name, row in zip(profile.channels, ratios, strict=True):
            color, symbol, _ = channel_style(name)
            self.line(disparities, row, color)
            self.markers(disparities, row, color, symbol)
        reference = "estimate, not temporal" if profile.capture.frames == 1 else "temporal"
        self.set_legend([*channel_keys(profile.channels), ("╍", self.ink, reference)])

    def describe(self, x: float, y: float) -> str:
        return f"disparity {x:.0f}, ratio {y:.2f}"


class AllowancePlot(ProfilePlot):
    """The largest difference that noise explains at the slider's confidence."""

    def __init__(self) -> None:
        super().__init__("Level (DN)", "Allowance (DN)")

    def draw(self, profile: Profile) -> None:
        from noisebench.edges import allowance  # Kept off the start-up path.

        levels, confidence = level_axis(profile), self.subject.confidence
        true, printed = (
            allowance(profile, profile.gray(levels), confidence=confidence, method=method)
            for method in ("pixel", "paper")
        )
        self.channel_lines(profile, levels, true)
        for name, line in zip(profile.channels, printed.T, strict=True):
            self.line(levels, line, channel_style(name).color, DOTTED, 1)
        methods = [("─", self.muted, f"pixel, {100 * confidence:.6g}%"), ("┈", self.muted, "paper")]
        self.set_legend(channel_keys(profile.channels) + methods)

    def describe(self, x: float, y: float) -> str:
        return f"level {x:.4g} DN, allowance {y:.3g} DN"


class SnrPlot(ProfilePlot):
    """Signal-to-noise ratio against the signal above black."""

    def __init__(self) -> None:
        super().__init__("Level above black (DN)", "SNR (dB)")
        self.getAxis("bottom").setLogMode(True)

    def draw(self, profile: Profile) -> None:
        from noisebench.measure.sensor import snr_curve

        levels, snr = snr_curve(profile)
        signal = np.log10(levels - (profile.black_level or 0))
        self.channel_lines(profile, levels, 20 * np.log10(snr), x=signal)
        unknown = [("", self.muted, "black level not measured: taken as 0")]
        self.set_legend(channel_keys(profile.channels) + unknown * (profile.black_level is None))

    def describe(self, x: float, y: float) -> str:
        return f"{10**x:.4g} DN, {y:.1f} dB ({10 ** (y / 20):.3g} : 1)"
