"""A limits file: TOML with a table for each figure, holding `min`, `max` or both."""

import math
import tomllib
from typing import Annotated, Self

from pydantic import Field, StrictFloat, TypeAdapter, model_validator

from noisebench.errors import NoisebenchError
from noisebench.export.verdict import Row, Verdict, judge
from noisebench.files import StrPath, read_text
from noisebench.model.intervals import Z95, with_interval
from noisebench.model.profile import Profile
from noisebench.model.record import Record, explained
from noisebench.model.sensor import FIGURES, Figure

NAMES = ("slope", "intercept", "variance", *FIGURES)
_VERSION = 1


class Limit(Record):
    min: StrictFloat | None = None
    max: StrictFloat | None = None
    channel: str | None = None
    """By default the limit holds in every channel."""
    level: StrictFloat | None = None
    """DN; for `variance` only."""

    @property
    def bounds(self) -> tuple[float, float]:
        return (
            -math.inf if self.min is None else self.min,
            math.inf if self.max is None else self.max,
        )

    def __str__(self) -> str:
        if self.min is None or self.max is None:
            return f"at most {self.max:g}" if self.min is None else f"at least {self.min:g}"
        return f"{self.min:g} to {self.max:g}"

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("it needs min, max or both")
        if self.bounds[0] > self.bounds[1]:
            raise ValueError("min is above max")
        return self


def check_limits(profile: Profile, path: StrPath) -> Verdict:
    """Judge each figure that the file at `path` names. One that was not measured is refused."""
    rows = []
    for name, limit in read_limits(path):
        if limit.channel not in (None, *profile.channels):
            raise NoisebenchError(
                f"{path} limits channel {limit.channel!r}, but the profile has "
                f"{', '.join(profile.channels)}. Use the limits for this camera."
            )
        for index, channel in enumerate(profile.channels):
            if limit.channel in (None, channel):
                rows.append(_row(profile, index, name, limit))
    return Verdict("the limits", tuple(rows))


def read_limits(path: StrPath) -> list[tuple[str, Limit]]:
    try:
        tables = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise NoisebenchError(
            f"{path} is truncated or not valid TOML: {error}. Correct it."
        ) from error
    if tables.pop("version", _VERSION) != _VERSION:
        raise NoisebenchError(
            f"{path} is not a limits file of version {_VERSION}. If it is newer, update Noisebench."
        )
    if not tables or not set(tables) <= set(NAMES):
        cause = f"names {min(set(tables) - set(NAMES))!r}" if tables else "holds no limits"
        raise NoisebenchError(f"{path} {cause}. Give a table for any of: {', '.join(NAMES)}.")
    listed = {name: table if isinstance(table, list) else [table] for name, table in tables.items()}
    with explained(f"{path} is not a valid limits file"):
        schema = TypeAdapter(dict[str, Annotated[list[Limit], Field(min_length=1)]])
        limits = [
            (n, limit) for n, each in schema.validate_python(listed).items() for limit in each
        ]
    for name, limit in limits:
        if (name == "variance") != (limit.level is not None):
            raise NoisebenchError(
                f"{path}, {name}: give `level` for variance, and for nothing else."
            )
        if name != "intercept" and limit.bounds[1] < 0:
            raise NoisebenchError(
                f"{path}: {name} is never negative. Correct its max of {limit.max}."
            )
    return limits


def _row(profile: Profile, index: int, name: str, limit: Limit) -> Row:
    figure = _figure(profile, index, name, limit.level)
    low = 0 if figure.upper_limit else figure.value - Z95 * figure.error
    high = math.inf if figure.lower_limit else figure.value + Z95 * figure.error
    sign = "≤ " if figure.upper_limit else "≥ " if figure.lower_limit else ""
    at = "" if limit.level is None else f" at {limit.level:g} DN"
    least, most = limit.bounds
    return Row(
        f"{profile.channels[index]} {name}{at}",
        sign + with_interval(figure.value, figure.error),
        str(limit),
        judge(low, high, least=least, most=most),
    )


def _figure(profile: Profile, index: int, name: str, level: float | None) -> Figure:
    noise = profile.noise[index]
    if level is not None:
        low, high = noise.measured or (0, profile.white_level)
        if low <= level <= high:
            gray = profile.gray(level)
            return Figure(
                value=profile.variance(gray)[index], error=profile.variance_error(gray)[index]
            )
        reason = f"Only {low:.4g} to {high:.4g} DN were measured. Change the light or the level."
    elif name not in FIGURES:
        if not noise.curve:  # An intercept may be negative, unlike a sensor's figures.
            return Figure.model_construct(
                value=getattr(noise, name), error=getattr(noise, f"{name}_error")
            )
        reason = "The line does not hold on this camera. Limit its variance at some levels instead."
    elif not profile.sensor:
        reason = "Use a profile that was measured from frames."
    else:
        if isinstance(figure := getattr(profile.sensor[index], name), Figure):
            return figure
        reason = profile.sensor[index].unmeasured.get(name, "")
    raise NoisebenchError(
        f"Cannot check {name}: it was not measured in channel {noise.name}. {reason}"
    )
