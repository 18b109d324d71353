"""A simulated camera and bench, to try everything with no hardware."""

from noisebench.sources.demo.camera import DemoCamera
from noisebench.sources.demo.faults import FAULTS

__all__ = ["FAULTS", "DemoCamera"]
