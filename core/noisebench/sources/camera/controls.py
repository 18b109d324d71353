"""Exposure, gain and white balance: set, read back, and put back as they were found."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from noisebench.errors import SourceError
from noisebench.sources.base import Control


@dataclass(frozen=True)
class Knob:
    """Where a driver keeps one control, and its switch between automatic and manual."""

    name: str
    unit: str
    value: int
    switch: int | None = None
    manual: int = 0
    automatic: int = 1
    to_unit: Callable[[float], float] = float
    from_unit: Callable[[float], float] = float


class Registers(Protocol):
    """A driver's numbered settings. Reading one that the camera lacks gives `None`."""

    knobs: tuple[Knob, ...]

    def get(self, key: int) -> float | None: ...

    def set(self, key: int, value: int) -> None: ...

    def limits(self, key: int) -> tuple[float, float] | None: ...


class Controls:
    """A driver may accept a value and ignore it, so every figure shown is read back."""

    def __init__(self, registers: Registers) -> None:
        self._registers = registers
        self._asked: dict[str, float] = {}
        self._found: dict[Knob, tuple[float | None, float | None]] = {}

    def read(self) -> list[Control]:
        return [control for _, control in self._present().values()]

    def set(self, name: str, value: float) -> Control:
        present = self._present()
        if name not in present:
            raise SourceError(
                f"This camera has no {name} control. It has {', '.join(present) or 'none'}; "
                "set the others in the camera's own program."
            )
        knob, control = present[name]
        if not math.isfinite(value) or (name == "exposure" and value <= 0):
            raise SourceError(f"{value} is not a possible {name}. Give a number within its range.")
        low, high = control.limits or (-(2**30), 2**30)
        self._hold(knob, knob.from_unit(min(max(value, low), high)))
        self._asked[name] = value
        return self._present().get(name, present[name])[1]

    def lock(self) -> None:
        for knob in self._registers.knobs:
            value = self._registers.get(knob.value)
            self._hold(knob, value)
            if value is not None:
                self._asked.setdefault(knob.name, knob.to_unit(value))

    def restore(self) -> None:
        """Settings outlive the process. A switch that cannot be read goes back to automatic."""
        while self._found:
            knob, (value, switch) = self._found.popitem()
            # The value first: a driver refuses it once the control is automatic.
            if value is not None:
                self._registers.set(knob.value, round(value))
            if knob.switch is not None:
                self._registers.set(knob.switch, knob.automatic if switch is None else int(switch))

    def _hold(self, knob: Knob, value: float | None) -> None:
        self._found.setdefault(knob, (self._registers.get(knob.value), self._switch(knob)))
        if knob.switch is not None:
            self._registers.set(knob.switch, knob.manual)
        if value is not None:
            self._registers.set(knob.value, round(value))

    def _switch(self, knob: Knob) -> float | None:
        return None if knob.switch is None else self._registers.get(knob.switch)

    def _present(self) -> dict[str, tuple[Knob, Control]]:
        """Of the knobs that share a name, the first that this camera has."""
        present = {}
        for knob in self._registers.knobs:
            if knob.name not in present and (value := self._registers.get(knob.value)) is not None:
                switch, limits = self._switch(knob), self._registers.limits(knob.value)
                control = Control(
                    knob.name,
                    knob.unit,
                    actual=knob.to_unit(value),
                    asked=self._asked.get(knob.name),
                    automatic=None if switch is None else switch != knob.manual,
                    limits=limits and (knob.to_unit(limits[0]), knob.to_unit(limits[1])),
                )
                present[knob.name] = knob, control
        return present
