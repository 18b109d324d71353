"""Tone mapping that compensates for noise (Iwahashi, Hamzah, Yoshida and Kiya)."""

from noisebench.tone.compensation import COMPENSATIONS, Response
from noisebench.tone.curves import Gamma, Hill, Log, ToneCurve
from noisebench.tone.mapper import ToneMapper, histogram, tone_map
from noisebench.tone.output import psnr

__all__ = [
    "COMPENSATIONS",
    "Gamma",
    "Hill",
    "Log",
    "Response",
    "ToneCurve",
    "ToneMapper",
    "histogram",
    "psnr",
    "tone_map",
]
