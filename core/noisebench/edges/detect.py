"""Edges of an image, by any of the three methods."""

from typing import Literal, get_args

import cv2
import numpy as np
from numpy.typing import ArrayLike

from noisebench.chart.layout import Chart
from noisebench.edges import contour, paper, pixel
from noisebench.edges.base import Edges, EdgeScore, false_rate
from noisebench.errors import NoisebenchError
from noisebench.files import StrPath
from noisebench.image.arrays import FloatArray, Image
from noisebench.image.channels import Bayer
from noisebench.image.encoding import Picture
from noisebench.model.profile import Profile
from noisebench.sources import read_picture

Method = Literal["contour", "pixel", "paper"]
METHODS: tuple[Method, ...] = get_args(Method)
MIN_SIDE = 3
"""A central difference spans three pixels of one color."""

_SCORES: dict[str, type[EdgeScore]] = {
    "contour": contour.ContourScore,
    "pixel": pixel.PixelScore,
    "paper": paper.PaperScore,
}
_ALLOWANCES = {"contour": contour.allowance, "pixel": pixel.allowance, "paper": paper.allowance}


def detect_edges(
    image: Image | Picture | StrPath,
    profile: Profile,
    *,
    confidence: float = 0.99,
    method: str = "contour",
    bayer: str | None = None,
) -> Edges:
    """The changes in `image` that the camera's noise does not explain.

    `"contour"` draws thin, connected outlines, and marks at most 1 − `confidence` of flat pixels.
    `"pixel"` tests each pixel without smoothing, and marks just that share.
    `"paper"` is the test of Hwang, Kim and Kweon (2007) as printed, which marks more.

    >>> image = np.repeat([[40] * 4 + [90] * 4], 8, axis=0).astype(np.uint8)
    >>> profile = Profile.linear(0.2, 1, white_level=255, channels=1)
    >>> detect_edges(image, profile, method="pixel").mask.sum(axis=0)
    array([0, 0, 0, 8, 0, 0, 0, 0])
    """
    false_rate(confidence)
    _check(method, profile)
    pixels, pattern, white = _prepared(image, profile, bayer)
    if method == "pixel" and not pattern:
        return pixel.detect(pixels, profile, white, confidence)
    return _SCORES[method](pixels, profile, pattern, white).at(confidence)


def score_edges(
    image: Image | Picture | StrPath,
    profile: Profile,
    *,
    method: str = "contour",
    bayer: str | None = None,
) -> EdgeScore:
    """The part of `detect_edges` that does not depend on the confidence."""
    _check(method, profile)
    pixels, pattern, white = _prepared(image, profile, bayer)
    return _SCORES[method](pixels, profile, pattern, white)


def allowance(
    profile: Profile, levels: ArrayLike, *, confidence: float, method: str = "pixel"
) -> FloatArray:
    """The largest step in one channel that `method` puts down to noise, DN, shaped like `levels`.

    The last axis of `levels` runs over the channels, as for `Profile.variance`.
    """
    _check(method, profile)
    shape = profile.variance(levels).shape  # Refuses levels with other channels.
    colors = np.asarray(levels, float).reshape(-1, len(profile.channels))
    return _ALLOWANCES[method](profile, colors, false_rate(confidence)).reshape(shape)


def false_edge_count(edges: Edges, chart: Chart) -> tuple[int, int]:
    """How many pixels of the chart's visible, flat patches are significant, and of how many."""
    flat = np.zeros(edges.significant.shape, np.uint8)
    for box in np.rint(chart.boxes[chart.visible]).astype(np.int32):
        cv2.fillConvexPoly(flat, box, 1)
    marks = edges.significant[flat.view(bool)]
    return int(marks.sum()), marks.size


def is_extrapolated(profile: Profile, confidence: float) -> bool:
    """Whether `confidence` lies beyond the false edges that the calibration could count."""
    rate = false_rate(confidence)
    if profile.spatial and profile.spatial.tail:
        return rate < profile.spatial.tail[-1].rate * 0.999
    return profile.method != "ideal"


def _check(method: str, profile: Profile) -> None:
    if method not in METHODS:
        raise NoisebenchError(f"{method!r} is no edge method. Use one of {', '.join(METHODS)}.")
    if not isinstance(profile, Profile):
        raise NoisebenchError(
            f"Edges need a Profile, not {type(profile).__name__}. "
            "Get one from `calibrate`, `estimate` or `Profile.load`."
        )


def _prepared(
    image: Image | Picture | StrPath, profile: Profile, bayer: str | None
) -> tuple[Image, Bayer | None, float]:
    """Finite pixels, their pattern and their white level."""
    picture = read_picture(image, bayer=bayer)
    pixels = picture.pixels
    pattern, black, white = profile.fit_to(picture)
    if min(pixels.shape[:2]) < (least := MIN_SIDE * (2 if pattern else 1)):
        raise NoisebenchError(
            f"An image of {pixels.shape[1]}×{pixels.shape[0]} pixels is too small to have edges. "
            f"Use one of at least {least}×{least}."
        )
    if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
        pixels = np.nan_to_num(pixels, nan=black, neginf=black, posinf=white)
    return pixels, pattern, float(white)
