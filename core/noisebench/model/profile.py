"""The Profile: everything known about one camera's noise at one setting."""

import json
from datetime import UTC, datetime
from typing import Final, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import AwareDatetime, Field, NonNegativeFloat, PositiveFloat, model_validator

from noisebench.errors import NoisebenchError, ProfileError
from noisebench.files import StrPath, read_text, write_text
from noisebench.image.arrays import FloatArray, Image
from noisebench.image.channels import MONO, MOSAIC, RGB, Bayer, channel_names
from noisebench.image.encoding import Encoding, Picture, infer_white, peak, top_of_depth
from noisebench.model.capture import Capture, Labels
from noisebench.model.findings import Finding
from noisebench.model.noise import ChannelNoise, Correlation
from noisebench.model.patches import Patch
from noisebench.model.record import Record, explained
from noisebench.model.sensor import SensorFigures
from noisebench.model.spatial import SpatialNoise

FORMAT: Final = "noisebench-profile"
VERSION: Final = 1
_MAX_NOISE = 100  # σ over the white level: far past any camera, far short of overflow.


class Profile(Record):
    """A camera's noise at one setting. Levels are DN exactly as stored; variances are DN²."""

    format: Literal["noisebench-profile"] = FORMAT
    version: Literal[1] = VERSION
    created: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    method: Literal["chart", "scene", "emva", "merged", "single-image", "paper", "ideal"]
    """How the noise was found."""
    labels: Labels = Field(default_factory=Labels)
    capture: Capture = Field(default_factory=Capture)
    bayer: Bayer | None = None
    """The top-left 2×2 cell of a mosaic."""
    black_level: NonNegativeFloat | None = None
    """Null unless it was declared or measured."""
    white_level: PositiveFloat
    white_level_inferred: bool = False
    """The white level was read off the pixels, not declared."""
    step: NonNegativeFloat = 1.0
    """DN between neighboring codes: 16 for 12 bits shifted up into 16, 0 for float data."""
    noise: tuple[ChannelNoise, ...]
    """Per channel: Y; or R, G, B; or R, Gr, Gb, B."""
    precision: NonNegativeFloat | None = None
    """Widest relative half-width of the variance's 95% interval over the working levels."""
    correlation: Correlation | None = None
    spatial: SpatialNoise | None = None
    """Null: pixels are taken as independent."""
    sensor: tuple[SensorFigures, ...] = ()
    """Per channel, or empty."""
    findings: tuple[Finding, ...] = ()
    patches: tuple[Patch, ...] = ()

    @classmethod
    def linear(cls, slope: float, intercept: float, *, white_level: float, channels: int) -> Self:
        """An ideal camera: independent pixels of variance `slope * level + intercept`.

        >>> Profile.linear(0.5, 2, white_level=255, channels=1).variance([100])
        array([52.])
        """
        if channels not in (1, 3):
            raise ProfileError(f"An ideal camera has 1 or 3 channels, not {channels!r}.")
        step = 1.0 if white_level > 1 else 0.0  # A white level of 1 means float data.
        floor = intercept if intercept > 0 else (step or white_level / 65535) ** 2 / 12
        if slope == intercept == 0:  # Even a noiseless camera rounds.
            intercept = floor
        with explained("That is not a possible camera"):
            noise = tuple(
                ChannelNoise(name=name, slope=slope, intercept=intercept, floor=floor)
                for name in (MONO if channels == 1 else RGB)
            )
            return cls(
                method="ideal", black_level=0, white_level=white_level, step=step, noise=noise
            )

    @classmethod
    def load(cls, path: StrPath) -> Self:
        try:
            content = json.loads(text := read_text(path))
        except (ValueError, RecursionError) as error:
            raise ProfileError(
                f"{path} is not valid JSON ({error}), so it is truncated, damaged or no profile. "
                "Restore it from a copy, or measure again."
            ) from error
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise ProfileError(f"{path} is not a Noisebench profile. Choose one that it saved.")
        if isinstance(version := content.get("version"), int | float) and version > VERSION:
            raise ProfileError(
                f"{path} has format version {version}, from a newer Noisebench; this one reads "
                f"up to version {VERSION}. Update Noisebench."
            )
        with explained(f"{path} is not a valid profile"):
            return cls.model_validate_json(text, strict=True)

    def save(self, path: StrPath) -> None:
        """Write JSON. If that fails or is interrupted, a file already at `path` stays whole."""
        write_text(path, self.model_dump_json(indent=1) + "\n")

    @property
    def channels(self) -> tuple[str, ...]:
        return tuple(channel.name for channel in self.noise)

    @property
    def is_linear(self) -> bool:
        """Whether the line holds in every channel."""
        return not any(channel.curve for channel in self.noise)

    @property
    def depends_on_color(self) -> bool:
        """Whether a channel's variance also depends on the other channels' levels."""
        return any(channel.curve and channel.curve.depends_on_color for channel in self.noise)

    def variance(self, levels: ArrayLike) -> FloatArray:
        """Temporal variance of one pixel, which is its Skellam μ1 = μ2.

        The last axis of `levels` runs over the channels; the result has the same shape.
        """
        table = self._per_channel(levels)
        columns = [channel.variance(table, index) for index, channel in enumerate(self.noise)]
        return np.stack(columns, axis=-1).reshape(np.shape(levels))

    def variance_error(self, levels: ArrayLike) -> FloatArray:
        """Standard error of `variance`; the 95% interval reaches `Z95` of these each way."""
        table = self._per_channel(levels)
        columns = [channel.error(table, index) for index, channel in enumerate(self.noise)]
        return np.stack(columns, axis=-1).reshape(np.shape(levels))

    def gray(self, levels: ArrayLike) -> FloatArray:
        """`levels` repeated in every channel, to ask for the variance along the gray axis."""
        return np.repeat(np.asarray(levels, np.float64)[..., None], len(self.noise), axis=-1)

    def fit_to(self, picture: Picture) -> tuple[Bayer | None, float, float]:
        """The pattern, black level and white level under which this profile reads `picture`.

        Refuses other channels, and levels above a known white level.
        """
        image, declared = picture
        bayer = declared.bayer or (self.bayer if image.ndim == 2 else None)
        if (names := channel_names(image, bayer)) != self.channels:
            raise ProfileError(
                f"The image has channels {', '.join(names)} but the profile has "
                f"{', '.join(self.channels)}. Use a profile measured in the image's format."
            )
        black = (declared.black_level or 0.0) if self.black_level is None else self.black_level
        return bayer, black, self._white_level_for(image, declared)

    def _white_level_for(self, image: Image, declared: Encoding) -> float:
        if self.white_level_inferred and declared.white_level:
            return declared.white_level
        top = self.white_level
        if declared.white_level == top:
            top = top_of_depth(top)
        fits_by_type = image.dtype.kind == "u" and np.iinfo(image.dtype).max <= top
        if fits_by_type or (reached := peak(image)) <= top:
            return self.white_level
        if self.white_level_inferred:
            return max(infer_white(image), reached)
        raise ProfileError(
            f"The image reaches level {reached:g}, above the profile's white level of "
            f"{self.white_level:g}. Use a profile measured at the image's bit depth."
        )

    def _per_channel(self, levels: ArrayLike) -> FloatArray:
        table = np.asarray(levels, np.float64)
        if len(self.noise) == 1:
            return table[..., None]
        if table.shape[-1:] != (len(self.noise),):
            raise NoisebenchError(
                f"Levels of shape {table.shape} do not suit channels {', '.join(self.channels)}. "
                f"Give the last axis {len(self.noise)} entries."
            )
        return table

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if self.channels not in ((MOSAIC,) if self.bayer else (MONO, RGB)):
            raise ValueError(f"channels {self.channels} do not suit bayer = {self.bayer}")
        if (self.black_level or 0) >= self.white_level:
            raise ValueError("the black level is not below the white level")
        counts = {len(patch.channels) for patch in self.patches} | {len(self.sensor or self.noise)}
        if counts | (self.spatial.channel_counts if self.spatial else set()) != {len(self.noise)}:
            raise ValueError("patches, spatial noise and sensor figures need one entry per channel")
        for channel in self.noise:
            at_white = channel.slope * self.white_level + channel.intercept
            if not channel.curve and (channel.slope < 0 or at_white <= 0):
                raise ValueError(f"channel {channel.name} has a negative slope or no variance")
            if max(at_white, channel.floor) > (_MAX_NOISE * self.white_level) ** 2:
                raise ValueError(f"channel {channel.name} has more noise than its levels can hold")
        return self

    def __hash__(self) -> int:
        """Cheap, so that tables derived from a profile can be cached by it."""
        return hash((self.created, *((channel.slope, channel.intercept) for channel in self.noise)))
