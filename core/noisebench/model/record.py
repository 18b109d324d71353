"""The base of everything that is stored in a profile."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from noisebench.errors import ProfileError


class Record(BaseModel):
    """Immutable and validated. A field's docstring is its description in the JSON Schema."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        use_attribute_docstrings=True,
    )

    def replace(self, **changes: Any) -> Self:
        """A copy with `changes`, validated like a new record."""
        return type(self)(**{**dict(self), **changes})


@contextmanager
def explained(headline: str) -> Iterator[None]:
    """Turn a failed validation into an error that names the first field at fault."""
    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"]))
        value = f" is {fault['input']!r}" if isinstance(fault["input"], str | int | float) else ""
        cause = fault["msg"].removeprefix("Value error, ")
        where = f"{field}{value}: " if field else ""
        raise ProfileError(f"{headline}: {where}{cause}. Correct the value.") from error
