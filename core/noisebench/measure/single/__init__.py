"""A profile from one image."""

from noisebench.measure.single.auto import NoNoiseError
from noisebench.measure.single.estimation import METHODS, estimate

__all__ = ["METHODS", "NoNoiseError", "estimate"]
