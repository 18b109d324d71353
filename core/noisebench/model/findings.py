"""What a measurement noticed about the bench."""

from typing import Literal

from noisebench.model.record import Record


class Finding(Record):
    """One fault of the bench or the camera, with its size and what to do about it."""

    kind: str
    """A stable name for programs, such as "flicker"."""
    severity: Literal["info", "warning"]
    """`info`: fully corrected for. `warning`: it limits what the profile says."""
    value: float | None = None
    """The measured size, in the unit that `message` gives; a share is a fraction."""
    message: str
    """What was seen, with its size, and what was done about it."""
    remedy: str
    """What the technician can do."""
