"""Measure a source from start to finish."""

from collections.abc import Callable, Iterable
from itertools import islice

from noisebench.chart.layout import Chart
from noisebench.image.arrays import Image
from noisebench.image.encoding import Encoding
from noisebench.measure.calibration import Calibration, Snapshot
from noisebench.model.capture import Capture
from noisebench.model.profile import Profile
from noisebench.sources.base import Source


def calibrate(
    frames: Iterable[Image],
    *,
    count: int | None = None,
    chart: Chart | None = None,
    bayer: str | None = None,
    white_level: float | None = None,
    black_level: float | None = None,
    dark: Iterable[Image] | None = None,
    flat: Iterable[Image] | None = None,
    progress: Callable[[Snapshot], None] | None = None,
) -> Profile:
    """The temporal noise of the camera that took `frames` of a static scene."""
    encoding, capture = Encoding(), Capture()
    if isinstance(frames, Source):
        encoding = frames.encoding
        capture = Capture(
            source=frames.name, settings=frames.settings(), compression=frames.compression
        )
        count = count or (32 if frames.live else None)
    calibration = Calibration(
        encoding.override(bayer, black_level, white_level), chart=chart, capture=capture
    )
    for index, frame in enumerate(islice(frames, count)):
        calibration.add(frame)
        if progress and index % 8 == 7:
            progress(calibration.snapshot())
    return calibration.profile()
