"""A profile from one image."""

from noisebench.measure.single.estimation import METHODS, estimate
from noisebench.measure.single.refusals import NoNoiseError

__all__ = ["METHODS", "NoNoiseError", "estimate"]
