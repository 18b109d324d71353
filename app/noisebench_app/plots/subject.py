"""What the plots show, and the base of those that show it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent

from noisebench.image.arrays import FloatArray
from noisebench.model.patches import Patch
from noisebench.model.profile import Profile
from noisebench_app.plots.base import DASHED, Plot, channel_style

_TURNS = 18


@dataclass(frozen=True)
class Subject:
    """A profile, and what the technician chose to see of it."""

    profile: Profile | None = None
    overlays: Mapping[str, Profile] = field(default_factory=dict)
    patch_index: int | None = None
    confidence: float = 0.99

    @property
    def patch(self) -> Patch | None:
        patches = self.profile.patches if self.profile else ()
        return next((patch for patch in patches if patch.number - 1 == self.patch_index), None)


class ProfilePlot(Plot):
    """Draws a `Subject`, but only while it can be seen."""

    def __init__(self, x_label: str, y_label: str) -> None:
        self.subject = Subject()
        self._stale = True
        super().__init__(x_label, y_label)

    def set_subject(self, subject: Subject) -> None:
        self.subject = subject
        self.refresh()

    def refresh(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            with self.drawing():
                if self.subject.profile:
                    self.draw(self.subject.profile)
                else:
                    self.draw_empty()

    def draw(self, profile: Profile) -> None:
        raise NotImplementedError

    def draw_empty(self) -> None:
        self.set_hint("Measure, or open a profile, to fill this plot.")

    def channel_lines(
        self, profile: Profile, levels: FloatArray, values: FloatArray, x: FloatArray | None = None
    ) -> None:
        """A line per column of `values`: solid over the measured levels, dashed beyond them.

        The channels take turns to lie on top, so that lines that coincide show all their colors.
        """
        x = levels if x is None else x
        turn = np.arange(len(levels)) * _TURNS // len(levels) % len(profile.noise)
        on_top = []
        for index, (channel, y) in enumerate(zip(profile.noise, values.T, strict=True)):
            low, high = channel.measured or (-np.inf, np.inf)
            measured = (low <= levels) & (levels <= high)
            beyond = _widened(~measured)
            color = channel_style(channel.name).color
            self.line(x, np.where(measured, y, np.nan), color)
            self.line(x, np.where(beyond, y, np.nan), color, DASHED, 1)
            on_top.append((np.where(measured & _widened(turn == index), y, np.nan), color))
        for y, color in on_top[:-1]:
            self.line(x, y, color)

    def apply_palette(self) -> None:
        super().apply_palette()
        self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._stale:
            self.refresh()

    def show_offscreen(self, width: int, height: int) -> None:
        """Lay the plot out at this size, for `picture`, with no window."""
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.resize(width, height)
        self.show()


def _widened(points: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """With their neighbors, so that the pieces of a line meet."""
    return np.convolve(points, np.ones(3), "same") > 0


def level_axis(profile: Profile) -> FloatArray:
    """Levels from black to white; only around the measured ones where those are a small part."""
    black, white = profile.black_level or 0.0, profile.white_level
    ranges = [channel.measured for channel in profile.noise if channel.measured]
    if ranges and (span := float(np.ptp(ranges))) < (white - black) / 4:
        black, white = max(black, np.min(ranges) - span / 4), min(white, np.max(ranges) + span / 4)
    return np.linspace(black, white, 160)
