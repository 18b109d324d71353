"""EMVA-style figures of the sensor behind a profile."""

from pydantic import NonNegativeFloat

from noisebench.model.record import Record


class Figure(Record):
    """A measured value."""

    value: float
    error: NonNegativeFloat = 0.0
    """Standard error."""
    upper_limit: bool = False
    """The truth is at most `value`."""


class SensorFigures(Record):
    """One channel's figures. Null means not measured, and `unmeasured` says why."""

    black_level_dn: Figure | None = None
    dark_noise_dn: Figure | None = None
    dsnu_dn: Figure | None = None
    gain_dn_per_e: Figure | None = None
    read_noise_e: Figure | None = None
    dsnu_e: Figure | None = None
    hot_pixels: Figure | None = None
    saturation_e: Figure | None = None
    max_snr: Figure | None = None
    dynamic_range: Figure | None = None
    """A ratio."""
    prnu: Figure | None = None
    """A fraction of the signal."""
    unmeasured: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    """The reason for each null figure, by its name."""
