"""What the previews are given, and what they hand back. Both cross threads, so both are frozen."""

from collections.abc import Callable
from dataclasses import dataclass

from noisebench.chart.layout import Chart
from noisebench.image.arrays import Image
from noisebench.image.encoding import Picture
from noisebench.model.profile import Profile
from noisebench_app.gui.stage.look import Look
from noisebench_app.gui.stage.tiles import Region, Tile


@dataclass(frozen=True, eq=False)
class Scene:
    """A frame, and all that is known about it."""

    picture: Picture
    look: Look
    profile: Profile | None
    chart: Chart | None
    confidence: float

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
