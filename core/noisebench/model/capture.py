"""Where a profile came from."""

from pydantic import Field, NonNegativeInt, PositiveInt

from noisebench.model.record import Record

Settings = dict[str, float | str]


class Capture(Record):
    """The source and the frames that were measured."""

    source: str = ""
    """The source's name. It never holds a password."""
    size: tuple[PositiveInt, PositiveInt] | None = None
    """(width, height) in pixels."""
    settings: Settings = Field(default_factory=dict)
    """What the source reported, such as exposure, gain, white_balance and format."""
    units: dict[str, str] = Field(default_factory=dict)
    """Of the settings, where the source names one, such as ms, dB or ISO."""
    compression: str | None = None
    """The lossy codec that the frames went through."""
    frames: NonNegativeInt = 0
    """Frames that were used."""
    rejected: NonNegativeInt = 0
    """Frames that arrived but were left out, as repeats or as disturbed."""
    dropped: NonNegativeInt = 0
    """Frames that the source lost."""


class Labels(Record):
    """The technician's own words."""

    camera: str = ""
    serial_number: str = ""
    operator: str = ""
    notes: str = ""


def differences(first: Settings, second: Settings) -> list[str]:
    """The settings that both recorded and that differ, such as "gain 6 against 12"."""
    return [
        f"{name.replace('_', ' ')} {_spell(first[name])} against {_spell(second[name])}"
        for name in first
        if name in second and _spell(first[name]) != _spell(second[name])
    ]


def _spell(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:g}"
