"""One patch's differences between frames, against the Skellam and Gaussian fits (figures 3, 4)."""

import numpy as np

from noisebench.image.arrays import FloatArray
from noisebench.model.profile import Profile
from noisebench_app.plots.base import DASHED, channel_style
from noisebench_app.plots.subject import ProfilePlot


class HistogramPlot(ProfilePlot):
    """The allowance at the slider's confidence is shaded."""

    def __init__(self) -> None:
        self.channel = 0
        self.logarithmic = False
        super().__init__("Difference between frames (DN)", "Share per bin")

    def draw(self, profile: Profile) -> None:
        from noisebench.model import skellam  # SciPy is kept off the start-up path.

        patch, index = self.subject.patch, min(self.channel, len(profile.noise) - 1)
        if not patch:
            hint = "Click a patch in the image, the plot or the table."
            self.set_hint(
                hint if profile.patches else "No chart was measured, so there are no patches."
            )
            return
        channel = patch.channels[index]
        if not (histogram := channel.differences) or not any(histogram.counts):
            self.set_hint(
                f"Patch {patch.number} was not measured ({channel.excluded or 'no pixels'})."
            )
            return
        shares = np.divide(histogram.counts, sum(histogram.counts))
        centers = histogram.first + histogram.width * np.arange(len(shares))
        least = 0.5 / sum(histogram.counts)

        def scaled(values: FloatArray) -> FloatArray:
            return np.log10(np.maximum(values, least)) if self.logarithmic else values

        self.getAxis("left").setLogMode(self.logarithmic)
        color = channel_style(profile.channels[index]).color
        bottom = scaled(np.zeros(1))
        outline = (centers[:, None] + histogram.width * np.array([-0.5, 0.5])).ravel()
        self.band(outline, bottom, scaled(shares).repeat(2), color, alpha=130)
        keys = [("■", color, f"{patch.number} {patch.name}")]
        if channel.excluded:  # Its fits and its allowance would not be the camera's.
            keys.append(("×", self.muted, f"left out: {channel.excluded}"))
        elif min(channel.mu1, channel.mu2) > 0:
            mean, variance = channel.mu1 - channel.mu2, channel.mu1 + channel.mu2
            gaussian = np.exp(-((centers - mean) ** 2) / (2 * variance)) / np.sqrt(
                2 * np.pi * variance
            )
            self.line(centers, scaled(gaussian * histogram.width), "#e08a1e", DASHED, 2)
            keys.append(("╍", "#e08a1e", "Gaussian"))
            if profile.step:  # Skellam's differences are whole numbers.
                masses = skellam.pmf(np.rint(centers), channel.mu1, channel.mu2)
                self.line(centers, scaled(masses * histogram.width), self.ink, width=1.2)
                rate = 1 - self.subject.confidence
                reach = float(skellam.allowance(np.array([channel.variance]), false_rate=rate)[0])
                top = scaled(shares.max(keepdims=True) * (8 if self.logarithmic else 1.35))
                self.band([-reach, reach], bottom, top, self.muted, alpha=35)
                keys += [("─", self.ink, "Skellam"), ("▒", self.muted, f"±{reach:g} allowed")]
        self.set_legend(keys)

    def describe(self, x: float, y: float) -> str:
        return f"{x:+.3g} DN, share {10**y if self.logarithmic else y:.3g}"
