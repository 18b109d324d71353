"""EMVA-style figures of the sensor: from the line, dark frames, a flat field or an EMVA set."""

from noisebench.measure.sensor.dark import add_dark
from noisebench.measure.sensor.emva import calibrate_emva
from noisebench.measure.sensor.figures import with_sensor_figures
from noisebench.measure.sensor.flat import add_flat
from noisebench.measure.sensor.snr import snr_curve
from noisebench.measure.sensor.stack import LIVE_FRAMES

__all__ = [
    "LIVE_FRAMES",
    "add_dark",
    "add_flat",
    "calibrate_emva",
    "snr_curve",
    "with_sensor_figures",
]
