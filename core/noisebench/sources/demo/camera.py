"""The demo camera: the controls of a real one, before a simulated sensor."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from noisebench.errors import SourceError
from noisebench.image.arrays import FloatArray, Image
from noisebench.image.channels import planes
from noisebench.image.encoding import Encoding
from noisebench.sources.base import Camera, Control, Mode
from noisebench.sources.demo import faults, scene

FRAME_RATE = 30
FULL_WELL = 1000.0
"""Electrons between black and white at 0 dB. Few, so that the noise can be seen."""
READ_NOISE = 4.0
"""Electrons."""
PRNU = 0.004

_ENCODINGS = {
    "RGB 8-bit": Encoding(None, 8, 255),
    "mono 12-bit": Encoding(None, 128, 4095),
    "Bayer 12-bit": Encoding("RGGB", 128, 4095),
}
_SIZES = (960, 540), (1280, 720), (1920, 1080)
_CONTROLS = (
    Control("exposure", "ms", 10.0, automatic=False, limits=(0.1, 100.0)),
    Control("gain", "dB", 6.0, automatic=False, limits=(0.0, 24.0)),
    Control("white_balance", "K", 5000.0, automatic=False, limits=(2800.0, 7500.0)),
)
_ELECTRONS_PER_MS = 45.0  # From a perfect white under the lamp.


class DemoCamera(Camera):
    """A linear camera at a bench. Add names from `FAULTS` to `faults` to switch them on.

    With `paced` it delivers 30 frames a second; without, as many as are asked for.
    """

    name = "Demo camera"

    def __init__(self, seed: int | None = None, paced: bool = False) -> None:
        from noisebench.sources.demo.sensor import Sensor  # numba is slow to import.

        self.paced = paced
        self.faults: set[str] = set()
        self._rng = np.random.default_rng(seed)
        self._sensor = Sensor(self._rng)
        self._controls = {control.name: control for control in _CONTROLS}
        self._index = 0
        self.set_mode(self.modes()[0])

    def modes(self) -> list[Mode]:
        return [Mode(*size, format) for format in _ENCODINGS for size in _SIZES]

    def set_mode(self, mode: Mode) -> None:
        if mode not in self.modes():
            raise SourceError(f"The demo camera has no mode {mode}. Choose one of its `modes()`.")
        self.mode, self.encoding = mode, _ENCODINGS[mode.format]
        self._scene = scene.render(mode.width, mode.height)
        self._set_up_pixels()

    def controls(self) -> list[Control]:
        drifting = "automatic gain" in self.faults
        return [
            replace(c, automatic=drifting and c.name == "gain") for c in self._controls.values()
        ]

    def set_control(self, name: str, value: float) -> Control:
        if name not in self._controls or not np.isfinite(value):
            raise SourceError(
                f"Cannot set {name} to {value}. Give a number for {', '.join(self._controls)}."
            )
        control = self._controls[name]
        actual = round(float(np.clip(value, *control.limits or (None, None))), 2)
        self._controls[name] = replace(control, asked=value, actual=actual)
        self._set_up_pixels()
        return self._controls[name]

    def lock(self) -> None:
        """Nothing adapts but the automatic gain fault, which plays a camera that ignores this."""

    @property
    def gain(self) -> float:
        """The true conversion gain, DN per electron."""
        black, white = self._levels
        return float((white - black) / FULL_WELL * 10 ** (self._controls["gain"].actual / 20))

    def __iter__(self) -> Iterator[Image]:
        due = time.monotonic()
        while True:
            frame = self._capture()
            if self.paced:
                due = max(due + 1 / FRAME_RATE, time.monotonic() - 1 / FRAME_RATE)
                time.sleep(max(0, due - time.monotonic()))
            yield frame

    @property
    def _levels(self) -> tuple[int, int]:
        return int(self.encoding.black_level or 0), int(self.encoding.white_level or 0)

    def _set_up_pixels(self) -> None:
        """Each pixel's sensitivity. White balance acts as a filter, so all share one gain."""
        warmth = (self._controls["white_balance"].actual / 5000) ** 0.5
        self._filter = np.array([warmth, 1, 1 / warmth], np.float32)
        shape = self._through_filters(self._scene).shape
        self._response = 1 + PRNU * np.random.default_rng(1).standard_normal(shape, np.float32)
        self._light = self._through_filters(self._scene) * self._response
        self._previous: Image | None = None

    def _through_filters(self, view: FloatArray) -> FloatArray:
        if self.mode.format.startswith("RGB"):
            return view if self._filter[0] == 1 else view * self._filter
        if not (bayer := self.encoding.bayer):
            return view @ np.array([0.3, 0.55, 0.15], np.float32)
        mosaic = np.empty(view.shape[:2], np.float32)
        for index, color in enumerate((0, 1, 1, 2)):
            samples = planes(view[..., color], bayer)[index]
            planes(mosaic, bayer)[index][:] = samples * self._filter[color]
        return mosaic

    def _capture(self) -> Image:
        active, index, rng = set(self.faults), self._index, self._rng
        if "repeated frames" in active and self._previous is not None and rng.random() < 0.3:
            return self._previous.copy()
        self._index += 1
        view = faults.move(self._scene, active, index, rng)
        light = self._light if view is self._scene else self._through_filters(view) * self._response
        boost = faults.automatic_gain(active, index)
        electrons = _ELECTRONS_PER_MS * self._controls["exposure"].actual / boost**0.9
        black, white = self._levels
        frame = self._sensor.expose(
            light,
            electrons * faults.lamp(active, index, len(light)),
            gain=self.gain * boost,
            read_noise=READ_NOISE,
            black=black,
            white=white,
        )
        self._previous = faults.process(frame, self._previous, active, white, rng)
        self.compression = "JPEG" if faults.compresses(active, white) else None
        return self._previous.copy()
