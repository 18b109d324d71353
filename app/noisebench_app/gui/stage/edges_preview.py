"""A frame's edges: alone, over the image or as a heat map, and Canny's to compare."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, partial
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

from noisebench.image.arrays import Image
from noisebench_app.gui.stage.look import paint
from noisebench_app.gui.stage.readout import read_pixel
from noisebench_app.gui.stage.scene import FIGURES_EVERY, Preview, Scene
from noisebench_app.gui.stage.tiles import Region, Tile

if TYPE_CHECKING:
    from noisebench.edges import EdgeScore

EDGE_COLOR = (60, 255, 110)
HEAT_DOUBLINGS = 4
"""The heat map runs from one allowance to 2⁴ of them."""
HEAT_COLORS = cv2.applyColorMap(
    np.linspace(48, 255, 256).astype(np.uint8)[:, None], cv2.COLORMAP_INFERNO
)[..., ::-1].copy()
"""`(256, 1, 3)` RGB. It leaves out the darkest colors, since black stands for noise."""


class View(Enum):
    OVERLAY = auto()
    ALONE = auto()
    HEAT = auto()


@dataclass(frozen=True)
class EdgeSettings:
    method: str
    view: View
    canny: tuple[float, float, float] | None
    """Its blur, and its low and high thresholds."""


class Rates(NamedTuple):
    marked: int
    flat: int
    """Pixels of the chart's flat patches, of which `marked` were taken for edges."""
    extrapolated: bool


@dataclass(frozen=True, eq=False)
class EdgesPreview(Preview):
    """Its tiles are our edges, then Canny's if they were asked for."""

    settings: EdgeSettings
    score: "EdgeScore"
    rates: Rates

    def read(self, x: int, y: int) -> str:
        scene = self.scene
        return read_pixel(scene.picture, scene.profile, scene.confidence, x, y, self.score)


class EdgesRenderer:
    """Redoes only the steps whose inputs changed. One thread calls `render`."""

    def __init__(self) -> None:
        self._last: EdgesPreview | None = None
        self._canny: Image | None = None
        self._rates_due = 0.0

    def render(self, scene: Scene, region: Region, settings: EdgeSettings) -> EdgesPreview:
        from noisebench import edges

        last = self._last
        still = last if last and last.scene.picture is scene.picture else None
        same_method = last is not None and last.settings.method == settings.method
        if still and same_method and still.scene.profile is scene.profile:
            score = still.score
        else:
            score = edges.score_edges(scene.picture, scene.noise, method=settings.method)

        heat = settings.view is View.HEAT
        same_test = last and same_method and last.scene.confidence == scene.confidence
        found = cache(partial(score.at, scene.confidence))
        if last and same_test and not still and monotonic() < self._rates_due:
            rates = last.rates
        else:
            counts = edges.false_edge_count(found(), scene.chart) if scene.chart else (0, 0)
            rates = Rates(*counts, edges.is_extrapolated(scene.noise, scene.confidence))
            self._rates_due = monotonic() + FIGURES_EVERY
        ours = score.measure(scene.confidence) if heat else found().mask.view(np.uint8)

        if settings.canny is None:
            self._canny = None
        elif not (
            still and still.settings.canny == settings.canny and still.scene.look is scene.look
        ):
            sigma, low, high = settings.canny
            peer = edges.canny(scene.draw(scene.whole), sigma=sigma, low=low, high=high)
            self._canny = peer.view(np.uint8)
        maps = [ours] if self._canny is None else [ours, self._canny]
        self._last = EdgesPreview(
            scene,
            tuple(Tile(_draw(each, scene, region, settings.view), region) for each in maps),
            lambda: _draw(ours, scene, scene.whole, settings.view),
            settings,
            score,
            rates,
            lagging=last is not None and rates is last.rates,
        )
        return self._last


def _draw(marks: Image, scene: Scene, region: Region, view: View) -> Image:
    """`marks` is a uint8 mask, or the float edge measure."""
    marks = region.maximum(marks)
    if marks.dtype.kind == "f":
        return _heat(marks)
    if view is not View.OVERLAY:
        return cv2.cvtColor(marks * np.uint8(255), cv2.COLOR_GRAY2RGB)
    picture = cv2.convertScaleAbs(scene.draw(region), alpha=0.75)  # Dimmed, for contrast.
    paint(picture, marks, EDGE_COLOR)
    return picture


def _heat(measure: Image) -> Image:
    doublings = np.log2(measure.astype(np.float32, copy=False) + 1)
    colors = cv2.applyColorMap(
        cv2.convertScaleAbs(doublings, alpha=255 / HEAT_DOUBLINGS), HEAT_COLORS
    )
    return cv2.copyTo(colors, (measure > 0).view(np.uint8))
