"""The Intensity-Skellam plot (Hwang et al. 2007, figure 6) and its residuals."""

from itertools import cycle
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent

from noisebench.model.intervals import Z95
from noisebench.model.noise import Point
from noisebench.model.patches import Patch
from noisebench.model.profile import Profile
from noisebench_app.plots.base import DASHED, DOTTED, SOLID, channel_keys, channel_style
from noisebench_app.plots.subject import ProfilePlot, level_axis

_REACH = 12  # Pixels within which the pointer is on a marker.
_WEIGHTLESS = 5  # Times the fitted variance: the error of a point that tells nothing.
_HEADROOM = 1.15  # Keeps what is drawn clear of the legend.
_OVERLAY_COLORS = ("#a371f7", "#e08a1e", "#16a5b5", "#db61a2", "#8a8a8a")


class _Spot(NamedTuple):
    x: float
    y: float
    patch: Patch
    channel: int


def _weighty_points(profile: Profile, index: int) -> list[Point]:
    """A channel's points, but for any with no weight in the fit: it would squash the others."""
    points = profile.noise[index].points
    fitted = profile.variance(profile.gray([point.level for point in points]))[:, index]
    return [p for p, mu in zip(points, fitted, strict=True) if p.error < _WEIGHTLESS * mu]


class _PatchPlot(ProfilePlot):
    """A plot whose markers are patches: hover describes one, a click selects it."""

    patch_selected = Signal(int)

    def __init__(self, x_label: str, y_label: str) -> None:
        self._spots: list[_Spot] = []
        super().__init__(x_label, y_label)

    def draw_empty(self) -> None:
        self._spots = []

    def describe(self, x: float, y: float) -> str:
        profile, spot = self.subject.profile, self._nearest(x, y)
        if not profile:
            return ""
        if not spot:
            fitted = zip(profile.channels, profile.variance(profile.gray(x)), strict=True)
            return f"{x:.4g} DN: μ " + ", ".join(f"{name} {mu:.3g}" for name, mu in fitted)
        channel = spot.patch.channels[spot.channel]
        left_out = f" ({channel.excluded})" if channel.excluded else ""
        return (
            f"{spot.patch.number} {spot.patch.name}, {profile.channels[spot.channel]}{left_out}\n"
            f"{channel.mean:.4g} DN, μ1 {channel.mu1:.4g}, μ2 {channel.mu2:.4g}"
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        place = self.data_position(event)
        spot = self._nearest(place.x(), place.y())
        if spot and event.button() == Qt.MouseButton.LeftButton:
            self.patch_selected.emit(spot.patch.number - 1)

    def _point_style(self, profile: Profile, index: int) -> tuple[str, str]:
        """Color and symbol. A mosaic's estimate pools its channels, so its points have neither."""
        first, *others = (channel.points for channel in profile.noise)
        if first and others and all(points == first for points in others):
            return self.muted, "o"
        return channel_style(profile.channels[index])[:2]

    def _ring_selection(self) -> None:
        chosen = [spot for spot in self._spots if spot.patch is self.subject.patch]
        self.markers([s.x for s in chosen], [s.y for s in chosen], self.ink, "o", 17, filled=False)

    def _nearest(self, x: float, y: float) -> _Spot | None:
        if not self._spots:
            return None
        offsets = (
            np.array([spot[:2] for spot in self._spots]) - (x, y)
        ) / self.view.viewPixelSize()
        distances = np.hypot(*offsets.T)
        return self._spots[distances.argmin()] if distances.min() <= _REACH else None


class SkellamPlot(_PatchPlot):
    """μ1 and μ2 of each patch against its level, with the fitted model and its 95% band."""

    def __init__(self) -> None:
        super().__init__("Level (DN)", "Skellam μ (DN²)")

    def draw(self, profile: Profile) -> None:
        levels = level_axis(profile)
        fitted = profile.variance(profile.gray(levels))
        margin = Z95 * profile.variance_error(profile.gray(levels))
        low, high = (fitted - margin).clip(0), fitted + margin
        self._spots = []
        for index, noise in enumerate(profile.noise):
            color = channel_style(noise.name).color
            self.band(levels, low[:, index], high[:, index], color, framed=False)
            points = _weighty_points(profile, index)
            x, y = [p.level for p in points], [p.variance for p in points]
            self.markers(x, y, *self._point_style(profile, index), 3 if profile.patches else 6)
            self._draw_patches(profile, index, ceiling=2 * fitted.max())
        self.channel_lines(profile, levels, fitted)
        highest = max([fitted.max(), *(spot.y for spot in self._spots)])
        self.keep_in_view(levels[0], 0, _HEADROOM * highest)
        self._ring_selection()
        keys = channel_keys(profile.channels)
        if profile.patches:
            keys += [("●", self.muted, "μ1"), ("○", self.muted, "μ2")]
        if any(channel.excluded for patch in profile.patches for channel in patch.channels):
            keys.append(("×", self.muted, "left out"))
        if profile.depends_on_color:
            keys.append(("─", self.muted, "for grays"))
        self.set_legend(keys + self._draw_overlays())

    def draw_empty(self) -> None:
        super().draw_empty()
        self.set_legend(self._draw_overlays())
        if not self.subject.overlays:
            self.set_hint("Press Measure. The noise at each level appears here as frames arrive.")

    def _draw_patches(self, profile: Profile, index: int, ceiling: float) -> None:
        color, symbol, _ = channel_style(profile.channels[index])
        channels = [patch.channels[index] for patch in profile.patches]
        used = [channel for channel in channels if not channel.excluded]
        # A covered patch may read anything; it must not squash the others.
        unused = [
            channel for channel in channels if channel.excluded and channel.variance < ceiling
        ]
        levels = [channel.mean for channel in used]
        self.markers(levels, [channel.mu1 for channel in used], color, symbol, 6)
        self.markers(levels, [channel.mu2 for channel in used], color, symbol, 10, filled=False)
        self.markers([c.mean for c in unused], [c.variance for c in unused], color, "x", 8)
        self._spots += [
            _Spot(channel.mean, channel.variance, patch, index)
            for patch, channel in zip(profile.patches, channels, strict=True)
            if not channel.excluded or channel.variance < ceiling
        ]

    def _draw_overlays(self) -> list[tuple[str, str, str]]:
        keys = []
        for (name, other), color in zip(self.subject.overlays.items(), cycle(_OVERLAY_COLORS)):
            levels = level_axis(other)
            lines = other.variance(other.gray(levels)).T
            for line, style in zip(lines, cycle((SOLID, DASHED, DOTTED))):
                self.line(levels, line, color, style, 1)
            self.keep_in_view(levels[0], 0, _HEADROOM * lines.max())
            keys.append(("━", color, name))
        return keys


class ResidualPlot(_PatchPlot):
    """How far each measured variance lies from the model, with its 95% interval."""

    def __init__(self) -> None:
        super().__init__("Level (DN)", "Off fit (%)")
        self.getAxis("left").setTickDensity(1.6)  # Or a low plot numbers only its zero.

    def draw(self, profile: Profile) -> None:
        self.line(level_axis(profile)[[0, -1]], [0, 0], self.muted, width=1)
        self._spots = []
        for index in range(len(profile.noise)):
            color, symbol = self._point_style(profile, index)
            patches = [patch for patch in profile.patches if not patch.channels[index].excluded]
            if patches:
                colors = np.array([[c.mean for c in patch.channels] for patch in patches])
                rows = [(c.variance, c.error) for c in (p.channels[index] for p in patches)]
            else:
                points = _weighty_points(profile, index)
                colors = profile.gray([point.level for point in points])
                rows = [(point.variance, point.error) for point in points]
            variance, error = np.reshape(rows, (-1, 2)).T / profile.variance(colors)[:, index]
            x, y, margin = colors[:, index], 100 * (variance - 1), 100 * Z95 * error
            bars = np.column_stack([y - margin, y + margin, y * np.nan])
            self.line(np.repeat(x, 3), bars.ravel(), color, width=1)
            self.markers(x, y, color, symbol, 5)
            self._spots += [_Spot(x[i], y[i], patch, index) for i, patch in enumerate(patches)]
        self._ring_selection()
