"""Tone mapping of one image, or of a video frame by frame."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from noisebench.errors import NoisebenchError
from noisebench.files import StrPath
from noisebench.image.arrays import FloatArray, Image
from noisebench.image.channels import Bayer, planes
from noisebench.image.display import demosaic
from noisebench.image.encoding import Picture
from noisebench.model.profile import Profile
from noisebench.sources import read_picture
from noisebench.tone.compensation import COMPENSATIONS, Posterior, Response
from noisebench.tone.curves import ToneCurve, tabulate
from noisebench.tone.denoise.denoiser import Denoiser
from noisebench.tone.denoise.nlm import non_local_means
from noisebench.tone.output import output_dtype
from noisebench.tone.prior import check_histograms, estimate_prior, given_prior
from noisebench.tone.scale import Scale
from noisebench.tone.scene import Scene

ImageLike = Image | Picture | StrPath


def tone_map(
    image: ImageLike,
    profile: Profile,
    curve: ToneCurve,
    *,
    compensation: str = "bayes",
    prior: ArrayLike | None = None,
    denoise: bool | str = False,
    dtype: DTypeLike | None = None,
    bayer: str | None = None,
) -> Image:
    """Map `image` through `curve`, less the bias that the curve makes of the camera's noise.

    curve: `Gamma`, `Log`, `Hill` or any rising function from [0, 1] to [0, 1], of
        x = (level − black)/(white − black).
    compensation: "bayes" (the paper's NBC2), "scaled" (NBC1) or "none".
    prior: the clean image's histogram, in counts or shares, shaped `(bins,)` or
        `(channels, bins)`. Bins are one per level, or equal parts of 0 to white. By default it
        is estimated from `image`.
    denoise: True for the noise model's own denoiser, "nlm" for the paper's non-local means.
        True estimates a prior of its own, from the denoised image.
    dtype: by default the image's. White becomes 255, 65535 or 1.0. Other integers than uint8
        and uint16 run to 255 if the white level does, and else to 65535.

    A mosaic comes out as RGB. NaN and −∞ count as level 0, and +∞ as white.

    >>> from noisebench import Gamma
    >>> profile = Profile.linear(0, 64, white_level=255, channels=1)
    >>> tone_map(np.uint8([[0, 32, 255]]), profile, Gamma(3), compensation="none")
    array([[  0, 128, 255]], dtype=uint8)
    """
    kind = _PlainMapper if compensation == "none" and not denoise else ToneMapper
    mapper = kind(profile, curve, compensation=compensation, prior=prior)
    return mapper.map(image, denoise=denoise, dtype=dtype, bayer=bayer)


def histogram(image: ImageLike, profile: Profile, *, bayer: str | None = None) -> FloatArray:
    """`(channels, bins)` counts of a clean image, such as the average of a burst: a `prior`."""
    picture = read_picture(image, bayer=bayer)
    bayer, _, white = profile.fit_to(picture)
    if profile.step or picture.pixels.dtype.kind != "f":
        bins, limits = round(white) + 1, (-0.5, round(white) + 0.5)
    else:
        bins, limits = 2**18, (0.0, white)
    channels = (np.clip(plane, 0, np.float32(white)) for plane in planes(picture.pixels, bayer))
    return np.array([np.histogram(plane, bins, limits)[0] for plane in channels], np.float64)


class ToneMapper:
    """`tone_map` for the frames of a video, for use by one thread at a time.

    Its prior holds still while the scene does, and follows at once when the scene changes.
    """

    def __init__(
        self,
        profile: Profile,
        curve: ToneCurve,
        *,
        compensation: str = "bayes",
        prior: ArrayLike | None = None,
    ) -> None:
        self._scene: Scene | None = None
        self.retune(profile, curve, compensation=compensation, prior=prior)

    def retune(
        self,
        profile: Profile,
        curve: ToneCurve,
        *,
        compensation: str = "bayes",
        prior: ArrayLike | None = None,
    ) -> None:
        """Change the settings from the next frame on, and keep what is known of the scene."""
        if not isinstance(profile, Profile):
            raise NoisebenchError(
                f"{type(profile).__name__} is not a profile. Get one from calibrate, estimate or "
                "Profile.load."
            )
        if not isinstance(compensation, str) or compensation not in COMPENSATIONS:
            raise NoisebenchError(
                f"{compensation!r} is not a compensation. Use one of {', '.join(COMPENSATIONS)}."
            )
        tabulate(curve, np.linspace(0, 1, 1001))
        self._histograms = None if prior is None else check_histograms(prior, len(profile.noise))
        self._profile, self._curve, self._compensation = profile, curve, compensation
        self._posteriors: list[Posterior] = []
        if self._scene and len(self._scene.likelihoods) == len(profile.noise):
            self._scene.use(profile)
        else:
            self._scene = None

    def map(
        self,
        image: ImageLike,
        *,
        denoise: bool | str = False,
        dtype: DTypeLike | None = None,
        bayer: str | None = None,
    ) -> Image:
        """The next frame, tone-mapped. The options are those of `tone_map`."""
        picture = read_picture(image, bayer=bayer)
        pixels = picture.pixels
        bayer, black, white = self._profile.fit_to(picture)
        given = image.dtype if isinstance(image, np.ndarray) else pixels.dtype
        wanted = output_dtype(dtype, given, white)
        if bayer and min(pixels.shape) < 3:
            raise NoisebenchError("The mosaic is too small to demosaic. Give 3×3 pixels or more.")
        if denoise not in (False, True, "nlm"):
            raise NoisebenchError(f'{denoise!r} is not a denoiser. Use True, False or "nlm".')
        scale = Scale.of(pixels, black, white, self._profile.step)
        self._observe(pixels, bayer, scale)

        # OpenCV demosaics and filters integers only.
        through_integers = wanted.kind == "f" and (bayer or denoise == "nlm")
        working = np.dtype(np.uint16) if through_integers else wanted
        if denoise and denoise != "nlm":
            denoiser = Denoiser(self._profile, scale, bayer)
            result = denoiser.map(pixels, self._curve, self._compensation, working)
        else:
            result = scale.look_up(pixels, bayer, self._tables(scale), working)
        result = demosaic(result, bayer) if bayer else result
        if denoise == "nlm":
            errors = [posterior.squared_error(self._compensation) for posterior in self._infer()]
            non_local_means(result, float(np.sqrt(np.mean(errors))))
        if through_integers:
            return np.divide(result, np.float32(65535), out=np.empty(result.shape, wanted))
        if dtype is None and np.can_cast(wanted, given):
            return result.astype(given, copy=False)
        return result

    def response(self, confidence: float = 0.99) -> tuple[Response, ...]:
        """Per channel, the curves that the last frame went through, with the posterior band."""
        if not (isinstance(confidence, Real) and 0 < float(confidence) < 1):
            raise NoisebenchError(
                f"A confidence of {confidence!r} is impossible. Give one between 0 and 1."
            )
        return tuple(
            posterior.response(name, self._compensation, confidence)
            for name, posterior in zip(self._profile.channels, self._infer(), strict=True)
        )

    def _observe(self, pixels: Image, bayer: Bayer | None, scale: Scale) -> None:
        if self._scene is None or self._scene.scale != scale:
            self._scene = Scene(self._profile, scale)
        self._scene.add(pixels, bayer)
        self._posteriors = []

    def _tables(self, scale: Scale) -> FloatArray:
        if self._compensation == "none":
            return np.tile(tabulate(self._curve, scale.x), (len(self._profile.noise), 1))
        return np.array([posterior.table(self._compensation) for posterior in self._infer()])

    def _infer(self) -> list[Posterior]:
        """The posterior of each channel, worked out once per frame."""
        if (scene := self._scene) is None:
            raise NoisebenchError("The response depends on the image. Map a frame first.")
        if not self._posteriors:
            plain = tabulate(self._curve, scene.scale.x)
            for channel, likelihood in enumerate(scene.likelihoods):
                counts = likelihood.by_cell(scene.counts[channel])
                if self._histograms is None:
                    prior = estimate_prior(likelihood, counts)
                else:
                    prior = given_prior(likelihood, scene.scale, self._histograms[channel], counts)
                self._posteriors.append(Posterior(likelihood, prior, plain))
        return self._posteriors


class _PlainMapper(ToneMapper):
    def _observe(self, pixels: Image, bayer: Bayer | None, scale: Scale) -> None:
        """The curve alone does not depend on the scene."""
