"""Failures that a user can cause. Each message names the cause and the next step."""


class NoisebenchError(Exception):
    """Bad input, or a result that cannot be trusted."""


class SourceError(NoisebenchError):
    """A camera, stream or file cannot be opened or read."""


class SourceLostError(SourceError):
    """A live source stopped delivering frames; it may come back."""


class MeasurementError(NoisebenchError):
    """The frames cannot give a noise figure that deserves trust."""


class ProfileError(NoisebenchError):
    """A profile cannot be read, or does not suit what it was applied to."""
