"""A profile from an EMVA 1288 measurement set: pairs of flat frames, lit and dark, by exposure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from noisebench.errors import MeasurementError
from noisebench.image.arrays import FloatArray, Image
from noisebench.image.channels import channel_names, planes
from noisebench.image.encoding import Encoding, infer_step, infer_white
from noisebench.measure.precision import misfit, precision
from noisebench.measure.sensor.dark import is_clipped, with_black_level, with_dark
from noisebench.measure.sensor.figures import with_sensor_figures
from noisebench.measure.sensor.flat import FlatField
from noisebench.measure.sensor.stack import Progress, Stack
from noisebench.measure.sensor.transfer import Reading, photon_transfer
from noisebench.model.capture import Capture
from noisebench.model.noise import Correlation
from noisebench.model.profile import Profile
from noisebench.model.sensor import SensorFigures
from noisebench.sources import EmvaPoint, EmvaSource

_NO_SPATIAL_POINT = "It needs a lit and a dark spatial point: three or more images at one exposure."


def calibrate_emva(
    source: EmvaSource,
    *,
    bayer: str | None = None,
    black_level: float | None = None,
    white_level: float | None = None,
    progress: Progress | None = None,
) -> Profile:
    """The photon transfer of the set, with every figure that its points allow."""
    encoding = source.encoding.override(bayer, black_level, white_level)
    lit = [point for point in source.points if point.photons is not None]
    if not lit:
        raise MeasurementError(f"{source.name} has no lit points. Add some to the descriptor.")
    middle = sorted(lit, key=lambda point: point.photons or 0)[len(lit) // 3]
    sample = source.read(middle.paths[0])
    encoding.refuse_contradiction(sample)
    reader = _Reader(source, encoding, progress)
    step, white = infer_step(sample), encoding.white_level or infer_white(sample)
    names = channel_names(sample, encoding.bayer)

    readings = [reader.readings(point, step) for point in source.points if len(point.paths) == 2]
    if not readings:
        raise MeasurementError(f"{source.name} has no pairs of images. Add temporal points.")
    transfers = [
        photon_transfer(name, channel, step, white)
        for name, channel in zip(names, zip(*readings, strict=True), strict=True)
    ]
    sensor = [figures for _, figures in transfers]
    sensor = _with_patterns(sensor, reader, step, white)
    profile = Profile(
        method="emva",
        capture=Capture(
            source=source.name,
            size=sample.shape[1::-1],
            compression=source.compression,
            frames=reader.frames,
        ),
        bayer=encoding.bayer,
        black_level=encoding.black_level,
        white_level=white,
        step=step,
        noise=tuple(channel for channel, _ in transfers),
        correlation=_correlation(source, encoding, max([middle, *lit], key=lambda p: len(p.paths))),
        sensor=tuple(sensor),
    )
    profile = with_black_level(profile)
    # The standard prescribes the line, also where the sensor bends away from it.
    return with_sensor_figures(profile.replace(precision=max(precision(profile), misfit(profile))))


@dataclass
class _Reader:
    source: EmvaSource
    encoding: Encoding
    progress: Progress | None
    frames: int = 0

    def planes(self, point: EmvaPoint) -> Iterator[list[Image]]:
        for path in point.paths:
            yield planes(self.source.read(path), self.encoding.bayer)
            self.frames += 1
            if self.progress:
                self.progress(self.frames)

    def stacks(self, point: EmvaPoint) -> list[Stack]:
        stacks: dict[int, Stack] = {}
        for frame in self.planes(point):
            for index, plane in enumerate(frame):
                stacks.setdefault(index, Stack()).add(plane)
        return list(stacks.values())

    def readings(self, point: EmvaPoint, step: float) -> list[Reading]:
        """A temporal point, per channel."""
        readings = []
        for pair in zip(*self.planes(point), strict=True):
            stack = Stack()
            for plane in pair:
                stack.add(plane)
            level, variance = stack.level, stack.temporal_variance
            readings.append(
                Reading(
                    exposure=point.exposure_ns,
                    photons=point.photons,
                    level=level.value,
                    level_error=level.error,
                    variance=variance,
                    error=variance * stack.temporal_error,
                    clipped=is_clipped(pair[0], step),
                )
            )
        return readings


def _with_patterns(
    sensor: Sequence[SensorFigures], reader: _Reader, step: float, white: float
) -> list[SensorFigures]:
    """DSNU, hot pixels and PRNU from the spatial points. A color camera may have one per color."""
    spatial = [point for point in reader.source.points if len(point.paths) > 2]
    darks = {p.exposure_ns: reader.stacks(p) for p in spatial if p.photons is None}
    missing = dict.fromkeys(("dsnu_dn", "hot_pixels", "prnu"), _NO_SPATIAL_POINT)
    results = [figures.replace(unmeasured=missing | figures.unmeasured) for figures in sensor]
    for point in spatial:
        if point.photons is None or point.exposure_ns not in darks:
            continue
        fields = [
            FlatField(dark.level.value, white, even=True) for dark in darks[point.exposure_ns]
        ]
        for frame in reader.planes(point):
            for field, plane in zip(fields, frame, strict=True):
                field.add(plane)
        for index, (field, stack) in enumerate(zip(fields, darks[point.exposure_ns], strict=True)):
            if results[index].black_level_dn and not results[index].prnu:
                dark = with_dark(SensorFigures(), stack, step)
                figures = results[index].replace(dsnu_dn=dark.dsnu_dn, hot_pixels=dark.hot_pixels)
                results[index] = field.with_prnu(figures)
    return results


def _correlation(source: EmvaSource, encoding: Encoding, point: EmvaPoint) -> Correlation:
    """Of the temporal noise at one lit point. A pair alone cannot show that between frames."""
    first, second, last = (source.read(point.paths[i]).astype(np.float32) for i in (0, 1, -1))
    near = [plane - plane.mean() for plane in planes(second - first, encoding.bayer)]
    far = [plane - plane.mean() for plane in planes(last - first, encoding.bayer)]

    def alike(a: FloatArray, b: FloatArray) -> float:
        return float(np.mean(a * b) / (np.sqrt(np.mean(a * a) * np.mean(b * b)) + 1e-30))

    neighbors = [(alike(p[1:], p[:-1]) + alike(p[:, 1:], p[:, :-1])) / 2 for p in near]
    settled = [(a.var() + 1e-30) / (b.var() + 1e-30) for a, b in zip(near, far, strict=True)]
    return Correlation(
        neighbors=float(np.mean(neighbors)),
        frames=max(1 - float(np.mean(settled)), -1) if len(point.paths) > 2 else None,
        channels=tuple(alike(a, b) for a, b in combinations(near, 2) if len(near) == 3),
    )
