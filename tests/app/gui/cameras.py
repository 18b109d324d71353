"""Sources that a test can hold back, unplug and inspect."""

import threading
import time

from noisebench.errors import SourceError, SourceLostError
from noisebench.sources.base import Camera, Control, Mode
from tests.simulation import SimulatedCamera, chart_scene

SCENE, CENTERS = chart_scene(320, 240)
FRAMES = SimulatedCamera().frames(SCENE, 12)


class Webcam:
    """The hardware: its gain outlives a connection, but not an unplug."""

    address = "/dev/video9"

    def __init__(self):
        self.plugged = True
        self.gain = 1.0
        self.automatic = True
        self.connections = 0
        self.flowing = threading.Event()
        self.flowing.set()

    def unplug(self):
        self.plugged, self.gain, self.automatic = False, 1.0, True

    def open(self):
        if not self.plugged:
            raise SourceError("There is no camera at /dev/video9. Plug it in.")
        if self.connections:
            raise SourceError("The camera is busy.")
        return _Connection(self)


class _Connection(Camera):
    name = "Webcam <b>9"
    mode = Mode(320, 240, "RGB3")

    def __init__(self, hardware):
        self._hardware, self._asked, self._lost = hardware, None, False
        self._found = hardware.gain, hardware.automatic
        hardware.connections += 1

    def __iter__(self):
        sensor = SimulatedCamera(seed=time.monotonic_ns())
        while self._hardware.flowing.wait() and self._hardware.plugged:
            sensor.gain = 0.25 * self._hardware.gain
            yield sensor.capture(SCENE)
            time.sleep(0.06)
        self._lost = True
        raise SourceLostError("The camera was unplugged.")

    def modes(self):
        return [self.mode]

    def set_mode(self, mode):
        pass

    def controls(self):
        hardware = self._hardware
        return [Control("gain", "×", hardware.gain, self._asked, hardware.automatic, (1, 8))]

    def set_control(self, name, value):
        self._asked, self._hardware.gain = value, float(round(value))
        self.lock()
        return self.controls()[0]

    def lock(self):
        self._hardware.automatic = False

    def close(self):
        if not self._lost:
            self._hardware.gain, self._hardware.automatic = self._found
        self._hardware.connections -= 1
