"""A frame through the plain and the compensated tone curve, and what the compensation gains."""

from collections import deque
from dataclasses import dataclass, replace
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from noisebench.image.arrays import FloatArray, Image
from noisebench.image.average import WINDOW, StillAverage, interior, sample
from noisebench.image.display import to_display
from noisebench.image.encoding import Encoding, Picture
from noisebench.model.profile import Profile
from noisebench_app.gui.stage.scene import FIGURES_EVERY, Preview, Scene
from noisebench_app.gui.stage.tiles import Region, Tile

if TYPE_CHECKING:
    from noisebench.tone import Response, ToneCurve, ToneMapper


@dataclass(frozen=True)
class ToneSettings:
    curve: str
    """The name of a curve in `noisebench.tone`."""
    parameters: tuple[float, ...]
    compensation: str
    average_prior: bool
    denoise: bool | str

    def make_curve(self) -> "ToneCurve":
        from noisebench import tone

        curve: ToneCurve = getattr(tone, self.curve)(*self.parameters)
        return curve


class Gain(NamedTuple):
    """PSNR in dB against the tone-mapped average of `others` frames."""

    plain: float
    compensated: float
    others: int


@dataclass(frozen=True, eq=False)
class ToneFigures:
    responses: tuple["Response", ...]
    gain: Gain | None
    moving: bool
    prior: FloatArray | None
    """The average's histogram, if that is the prior in use."""


@dataclass(frozen=True, eq=False)
class TonePreview(Preview):
    """Its tiles are the compensated picture, then the plain one."""

    settings: ToneSettings
    figures: ToneFigures


class ToneRenderer:
    """Keeps what lasts from frame to frame of one source. One thread calls `render`."""

    def __init__(self) -> None:
        self.arrived: deque[Image] = deque(maxlen=WINDOW + 1)
        """Samples of the frames not yet averaged. Any thread may append to it."""
        self._average = StillAverage()
        self._mapper: ToneMapper | None = None
        self._images: tuple[Image, ...] = ()
        self._last: TonePreview | None = None
        self._figures_due = 0.0

    def render(self, scene: Scene, region: Region, settings: ToneSettings) -> TonePreview:
        """A running preview renews its figures, and the average's prior, only now and then."""
        last = self._last if self._last and self._last.settings == settings else None
        self._last = None  # A failure below leaves nothing half done to be reused.
        still = last is not None and last.scene.picture is scene.picture
        if last and not still and monotonic() < self._figures_due:
            mapper = self._map(scene, settings, last.figures.prior)
            figures, lagging = last.figures, True
            if last.scene.confidence != scene.confidence:
                figures = replace(figures, responses=mapper.response(scene.confidence))
        else:
            mapped = last and still and not last.lagging and last.scene.profile is scene.profile
            figures, lagging = self._map_and_measure(scene, settings, mapped=bool(mapped)), False
            self._figures_due = monotonic() + FIGURES_EVERY
        images = self._images
        tiles = tuple(Tile(to_display(region.mean(each), Encoding()), region) for each in images)
        self._last = TonePreview(
            scene, tiles, lambda: images[0], settings, figures, lagging=lagging
        )
        return self._last

    def _map_and_measure(self, scene: Scene, settings: ToneSettings, mapped: bool) -> ToneFigures:
        from noisebench.tone import histogram

        average = self._average_without(scene.picture, scene.noise)
        prior = histogram(average, scene.noise) if average and settings.average_prior else None
        mapper = self._mapper if mapped and self._mapper else self._map(scene, settings, prior)
        gain = self._gain(average, scene.noise, settings) if average else None
        moving = self._average.disturbed and not average
        return ToneFigures(mapper.response(scene.confidence), gain, moving, prior)

    def _map(self, scene: Scene, settings: ToneSettings, prior: FloatArray | None) -> "ToneMapper":
        """At full size: averaging pixels first would remove the noise, and the bias with it."""
        from noisebench.tone import ToneMapper, tone_map

        picture, profile, curve = scene.picture, scene.noise, settings.make_curve()
        mapper = self._mapper = self._mapper or ToneMapper(profile, curve)
        mapper.retune(profile, curve, compensation=settings.compensation, prior=prior)
        self._images = (
            mapper.map(picture, denoise=settings.denoise, dtype=np.uint8),
            tone_map(picture, profile, curve, compensation="none", dtype=np.uint8),
        )
        return mapper

    def _average_without(self, picture: Picture, profile: Profile) -> Picture | None:
        bayer, black, white = profile.fit_to(picture)
        while self.arrived:
            self._average.add(self.arrived.popleft(), profile.variance, bayer)
        average = self._average.without(sample(picture.pixels))
        return None if average is None else Picture(average, Encoding(bayer, black, white))

    def _gain(self, average: Picture, profile: Profile, settings: ToneSettings) -> Gain:
        from noisebench.tone import psnr, tone_map

        curve = settings.make_curve()
        clean = interior(tone_map(average, profile, curve, compensation="none", dtype=np.float32))
        compensated, plain = (psnr(interior(sample(image)), clean) for image in self._images)
        return Gain(plain, compensated, len(self._average) - 1)
