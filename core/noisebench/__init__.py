"""Calibrate a camera's noise, then find edges and map tones with the result.

Names load on first use, so a program pays only for the parts that it calls.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from noisebench.chart import Chart as Chart
    from noisebench.chart import find_chart as find_chart
    from noisebench.edges import detect_edges as detect_edges
    from noisebench.errors import NoisebenchError as NoisebenchError
    from noisebench.measure.calibrate import calibrate as calibrate
    from noisebench.measure.calibration import Calibration as Calibration
    from noisebench.measure.single import estimate as estimate
    from noisebench.model.profile import Profile as Profile
    from noisebench.sources import open_source as open_source
    from noisebench.sources import read_image as read_image
    from noisebench.tone import Gamma as Gamma
    from noisebench.tone import Hill as Hill
    from noisebench.tone import Log as Log
    from noisebench.tone import tone_map as tone_map

__version__ = "0.1.0"

_HOMES = {
    "Calibration": "measure.calibration",
    "Chart": "chart",
    "Gamma": "tone",
    "Hill": "tone",
    "Log": "tone",
    "NoisebenchError": "errors",
    "Profile": "model.profile",
    "calibrate": "measure.calibrate",
    "detect_edges": "edges",
    "estimate": "measure.single",
    "find_chart": "chart",
    "open_source": "sources",
    "read_image": "sources",
    "tone_map": "tone",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'noisebench' has no attribute {name!r}")
    return getattr(import_module(f"noisebench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
