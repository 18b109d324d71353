"""A profile from one image."""

from noisebench.measure.single.estimation import METHODS, estimate, noiseless
from noisebench.measure.single.refusals import NoNoiseError

__all__ = ["METHODS", "NoNoiseError", "estimate", "noiseless"]
