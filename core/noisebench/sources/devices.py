"""The cameras attached to this computer."""

from typing import NamedTuple


class CameraInfo(NamedTuple):
    name: str
    address: str
    """What `open_source` takes."""


def list_cameras() -> list[CameraInfo]:
    return []
