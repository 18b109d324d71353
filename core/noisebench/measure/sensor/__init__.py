"""EMVA-style figures of the sensor: from the line, dark frames, a flat field or an EMVA set."""

from noisebench.measure.sensor.figures import with_sensor_figures

__all__ = ["with_sensor_figures"]
