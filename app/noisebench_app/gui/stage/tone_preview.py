"""A frame through the plain and the compensated tone curve, and what the compensation gains."""

from collections import deque
from dataclasses import dataclass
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
        self._mappers: tuple[ToneMapper, ToneMapper] | None = None
        self._tuning: tuple[object, ...] = ()
        self._images: tuple[Image, ...] = ()
        self._last: TonePreview | None = None
        self._figures_due = 0.0

    def render(self, scene: Scene, region: Region, settings: ToneSettings) -> TonePreview:
        profile, picture, last = scene.noise, scene.picture, self._last
        same_frame = last is not None and last.scene.picture is picture
        same_settings = last is not None and last.settings == settings
        due = same_frame or not same_settings or monotonic() > self._figures_due
        if last and not due and last.scene.confidence == scene.confidence:
            mapper = self._map(scene, settings, last.figures.prior)
            figures = last.figures
        else:
            average = self._average_without(picture, profile)
            prior = _histogram(average, profile) if average and settings.average_prior else None
            if last and same_frame and same_settings and last.scene.profile is profile:
                assert self._mappers
                mapper = self._mappers[0]
            else:
                mapper = self._map(scene, settings, prior)
            gain = self._gain(average, profile, settings) if average else None
            moving = self._average.disturbed and not average
            figures = ToneFigures(mapper.response(scene.confidence), gain, moving, prior)
            self._figures_due = monotonic() + FIGURES_EVERY
        images = self._images
        tiles = tuple(Tile(to_display(region.mean(each), Encoding()), region) for each in images)
        self._last = TonePreview(scene, tiles, lambda: images[0], settings, figures)
        return self._last

    def _map(self, scene: Scene, settings: ToneSettings, prior: FloatArray | None) -> "ToneMapper":
        """At full size: averaging pixels first would remove the noise, and the bias with it."""
        from noisebench.tone import ToneMapper

        profile, curve = scene.noise, settings.make_curve()
        tuning = profile, curve, settings.compensation, None if prior is None else prior.tobytes()
        if self._mappers is None or tuning != self._tuning:
            self._mappers = (
                ToneMapper(profile, curve, compensation=settings.compensation, prior=prior),
                ToneMapper(profile, curve, compensation="none"),
            )
            self._tuning = tuning
        compensated, plain = self._mappers
        self._images = (
            compensated.map(scene.picture, denoise=settings.denoise, dtype=np.uint8),
            plain.map(scene.picture, dtype=np.uint8),
        )
        return compensated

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


def _histogram(average: Picture, profile: Profile) -> FloatArray:
    from noisebench.tone import histogram

    return histogram(average, profile)
