"""Each feature of the Python API, with its peer and the cases that it is timed on."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

import noisebench as nb
from benchmarks.speed import peers
from benchmarks.speed.cases import Case
from noisebench.image.display import demosaic, to_display
from noisebench.image.encoding import Encoding

QUIET, BUSY_CURVED = Case(), Case(scene="busy", curved=True)
SMALL = Case("640×480", 8, "mono", "busy")
DEEP = Case("1080p", 16, "mono")
LARGE = Case("24 MP", 16, "Bayer", "busy")
COVERING = (QUIET, BUSY_CURVED, SMALL, DEEP, LARGE)
"""Every size, depth, layout, scene and kind of profile is in at least one."""


class Feature(NamedTuple):
    name: str
    ours: Callable
    """Takes a frame and its case."""
    peer_name: str
    peer: Callable
    for_peer: Callable
    """Turns a frame and its case into what the peer takes. It is not timed."""
    cases: tuple[Case, ...] = COVERING
    floor: float | None = None
    """The least speed-up at 1080p 8-bit RGB."""


def calibrate(frames, case):
    return nb.calibrate(frames, bayer=case.bayer)


def _find_chart(frame, case):
    found = nb.find_chart(frame, bayer=case.bayer) is not None
    assert found == (case.scene != "no chart"), f"find_chart is wrong on {case}"


def _estimate(frame, case):
    return nb.estimate(frame, bayer=case.bayer)


def _edges(method, cases, floor=None):
    def ours(frame, case):
        return nb.detect_edges(frame, case.profile, method=method).mask

    return Feature(f"`{method}` edges", ours, "blur + Canny", peers.canny, _bytes, cases, floor)


def _tone(**options):
    return lambda frame, case: nb.tone_map(frame, case.profile, nb.Gamma(peers.GAMMA), **options)


def _developed(frame, case):
    return demosaic(frame, case.bayer) if case.bayer else frame


def _bytes(frame, case):
    return cv2.convertScaleAbs(_developed(frame, case), alpha=255 / (2**case.bits - 1))


def _shown(frame, case):
    return cv2.cvtColor(to_display(frame, Encoding(case.bayer)), cv2.COLOR_RGB2BGR)


def _planes(frame, case):
    if case.bayer:
        frame = np.dstack([frame[y::2, x::2] for y in (0, 1) for x in (0, 1)])
    return np.float32(frame)


def _triples(frame, case):
    """`createTonemap` takes only color. Mono goes in three pixels at a time: no extra work."""
    linear = _developed(frame, case) / np.float32(2**case.bits - 1)
    return linear if linear.ndim == 3 else linear.reshape(-1, 160, 3)


_CHARTS = (*COVERING, Case(scene="no chart"))
_SCENES = (QUIET, Case(scene="busy"), Case(curved=True), *COVERING[1:])
_DENOISED = (QUIET, SMALL, Case("640×480", scene="busy", curved=True), Case("640×480", 16, "Bayer"))

FEATURES = (
    Feature("`find_chart`", _find_chart, "`cv2.mcc`", peers.find_chart, _shown, _CHARTS),
    Feature("`estimate`", _estimate, "`estimate_sigma`", peers.estimate_sigma, _planes),
    _edges("pixel", _SCENES, floor=4),
    _edges("contour", _SCENES, floor=1),
    _edges("paper", COVERING),
    Feature("`tone_map`", _tone(), "`createTonemap`", peers.tonemap, _triples, floor=1),
    Feature(
        "`tone_map`, denoised", _tone(denoise=True), "NLM", peers.non_local_means, _bytes, _DENOISED
    ),
)
