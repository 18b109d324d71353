"""EMVA-style figures of the sensor behind a profile."""

from pydantic import Field, NonNegativeFloat

from noisebench.model.intervals import with_interval
from noisebench.model.record import Record

FIGURES: dict[str, tuple[str, str]] = {
    "black_level_dn": ("Black level", "DN"),
    "dark_noise_dn": ("Dark noise", "DN"),
    "dsnu_dn": ("DSNU", "DN"),
    "gain_dn_per_e": ("Gain", "DN/e"),
    "read_noise_e": ("Read noise", "e"),
    "dsnu_e": ("DSNU in electrons", "e"),
    "hot_pixels": ("Hot pixels", ""),
    "saturation_dn": ("Saturation level", "DN"),
    "saturation_e": ("Saturation capacity", "e"),
    "max_snr": ("Maximum SNR", ""),
    "dynamic_range": ("Dynamic range", ""),
    "prnu": ("PRNU", ""),
}
"""Label and unit of each figure, by its name. With no unit it is a count, ratio or fraction."""


class Figure(Record):
    """A measured value."""

    value: NonNegativeFloat
    error: NonNegativeFloat = 0.0
    """Standard error."""
    upper_limit: bool = False
    """The truth is at most `value`."""
    lower_limit: bool = False
    """The truth is at least `value`."""


class SensorFigures(Record):
    """One channel's figures. Null means not measured, and `unmeasured` says why."""

    black_level_dn: Figure | None = None
    """Mean level in the dark."""
    dark_noise_dn: Figure | None = None
    """Temporal standard deviation in the dark, quantization included."""
    dsnu_dn: Figure | None = None
    """Dark signal nonuniformity: standard deviation of the pixels' own dark levels."""
    gain_dn_per_e: Figure | None = None
    """Conversion gain K, in DN as stored: 12 bits shifted up into 16 have 16 times the gain."""
    read_noise_e: Figure | None = None
    """Dark noise without quantization, in electrons."""
    dsnu_e: Figure | None = None
    hot_pixels: Figure | None = None
    """How many of this channel's pixels stand far above the others in the dark."""
    saturation_dn: Figure | None = None
    """The level of greatest variance, black level included."""
    saturation_e: Figure | None = None
    """Electrons collected at that level."""
    max_snr: Figure | None = None
    """A ratio."""
    dynamic_range: Figure | None = None
    """A ratio: saturation capacity over the signal at which SNR is 1."""
    prnu: Figure | None = None
    """Photoresponse nonuniformity, a fraction of the signal."""
    unmeasured: dict[str, str] = Field(default_factory=dict)
    """The reason for each null figure, by its name."""

    def describe(self, name: str) -> str:
        """A figure with its unit and 95% interval, or "not measured".

        >>> SensorFigures(prnu=Figure(value=0.00433, error=0.00002)).describe("prnu")
        '0.433 ± 0.004%'
        """
        figure: Figure | None = getattr(self, name)
        if figure is None:
            return "not measured"
        scale, unit = (100, "%") if name == "prnu" else (1, f" {FIGURES[name][1]}".rstrip())
        value = scale * figure.value
        if figure.upper_limit or figure.lower_limit:
            sign = "≤" if figure.upper_limit else "≥"
            return f"{sign} {value:{',.0f' if value >= 100 else '.3g'}}{unit}"
        return with_interval(value, scale * figure.error) + unit
