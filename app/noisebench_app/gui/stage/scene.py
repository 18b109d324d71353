"""What the previews are given, and what they hand back. Both cross threads, so both are frozen."""

from collections.abc import Callable
from dataclasses import dataclass, field

from noisebench.chart.layout import Chart
from noisebench.image.arrays import Image
from noisebench.image.encoding import Picture
from noisebench.model.profile import Profile
from noisebench_app.gui.stage.look import Look
from noisebench_app.gui.stage.readout import read_pixel
from noisebench_app.gui.stage.tiles import Region, Tile

FIGURES_EVERY = 0.7
"""Seconds between updates of the numbers beside a running preview: slow enough to read."""


@dataclass(frozen=True, eq=False)
class Scene:
    """A frame, and all that is known about it."""

    picture: Picture
    look: Look
    profile: Profile | None
    chart: Chart | None
    confidence: float

    @property
    def noise(self) -> Profile:
        """The profile, for the pages that are given a scene only when there is one."""
        assert self.profile
        return self.profile

    @property
    def whole(self) -> Region:
        return Region.whole(self.picture.pixels)

    def draw(self, region: Region) -> Image:
        return self.look.draw(self.picture, region)


@dataclass(frozen=True, eq=False)
class Preview:
    """A scene, ready for the screen."""

    scene: Scene
    tiles: tuple[Tile, ...]
    full_size: Callable[[], Image]
    """Draws the same at the frame's own resolution."""
    lagging: bool = field(default=False, kw_only=True)
    """Its figures are still those of an earlier frame."""

    def read(self, x: int, y: int) -> str:
        """The read-out for one pixel."""
        return read_pixel(self.scene.picture, self.scene.profile, self.scene.confidence, x, y)
