"""One measurement: frames go in, snapshots and a Profile come out."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

import noisebench.chart
from noisebench.chart.layout import PATCHES, Chart
from noisebench.errors import MeasurementError
from noisebench.image.arrays import Image, as_image
from noisebench.image.channels import channel_names, planes, refuse_undeclared_mosaic
from noisebench.image.encoding import Encoding, infer_step, infer_white
from noisebench.measure.fit import fit_points
from noisebench.model.capture import Capture
from noisebench.model.findings import Finding
from noisebench.model.noise import Correlation, Point
from noisebench.model.patches import Histogram, Patch, PatchChannel
from noisebench.model.profile import Z95, Profile
from noisebench.sources.base import Source


@dataclass(frozen=True)
class Snapshot:
    """A measurement so far."""

    frames: int
    seen: int
    chart: Chart | None
    profile: Profile | None = None
    findings: tuple[Finding, ...] = ()
    refusal: str | None = None
    precision: float | None = None
    enough: bool = False


class Calibration:
    """Accumulates the temporal noise of a static scene."""

    def __init__(self, encoding=Encoding(), *, chart=None, capture=Capture()):
        self._encoding, self._chart, self._capture = encoding, chart, capture
        self._rows, self._seen = [], 0

    @classmethod
    def of(cls, source: Source, *, chart: Chart | None = None) -> Self:
        capture = Capture(
            source=source.name, settings=source.settings(), compression=source.compression
        )
        return cls(source.encoding, chart=chart, capture=capture)

    def add(self, frame: Image) -> None:
        frame, bayer = as_image(frame), self._encoding.bayer
        if not self._seen:
            refuse_undeclared_mosaic(frame, bayer)
            self._first = frame.copy()
            if self._chart is None and hasattr(noisebench.chart, "find_chart"):
                self._chart = noisebench.chart.find_chart(frame, bayer=bayer)
            plane = np.mean(planes(frame, bayer), axis=0, dtype=np.float32)
            if self._chart:
                labels = np.full(plane.shape, 255, np.uint8)
                for n, box in enumerate(self._chart.boxes / (2 if bayer else 1)):
                    cv2.fillConvexPoly(labels, np.rint(box).astype(np.int32), n)
            else:
                smooth = cv2.blur(plane, (5, 5))
                labels = np.searchsorted(np.quantile(smooth, np.arange(1, 24) / 24), smooth)
            where = [np.flatnonzero(labels == n) for n in range(24)]
            self._where = [np.unravel_index(w[:: len(w) // 1500 + 1], plane.shape) for w in where]
        if frame.shape != self._first.shape:
            raise MeasurementError("The frames differ in size. Use frames of one size.")
        self._seen += 1
        self._rows.append([np.stack([p[w] for p in planes(frame, bayer)], -1) for w in self._where])
        del self._rows[:-64]

    def interrupt(self) -> None:
        """Frames were skipped."""

    def snapshot(self, *, dropped: int = 0) -> Snapshot:
        try:
            profile = self.profile(dropped=dropped)
        except MeasurementError as error:
            return Snapshot(
                self._seen, self._seen, self._chart, refusal=str(error) if self._seen > 1 else None
            )
        return Snapshot(
            self._seen,
            self._seen,
            self._chart,
            profile,
            profile.findings,
            None,
            profile.precision,
            self._seen >= 32,
        )

    def profile(self, *, dropped: int = 0) -> Profile:
        if self._seen < 2:
            raise MeasurementError("Noise needs at least two frames. Give more frames.")
        names, step = channel_names(self._first, self._encoding.bayer), infer_step(self._first)
        white = self._encoding.white_level or infer_white(self._first)
        patches = []
        for n, name in enumerate(PATCHES):
            values, channels = np.array([row[n] for row in self._rows], np.float32), []
            if not values.size:
                continue
            for v in np.moveaxis(values, -1, 0):
                d = np.diff(v, axis=0)
                width = step or d.std() / 4 or 1
                bins = np.rint(d / width).astype(int).ravel()
                clipped = ((v >= white) | (v <= 0)).mean() > 0.005 or not d.var()
                channels.append(
                    PatchChannel(
                        mean=v.mean(),
                        mu1=(d.var() + d.mean()) / 2,
                        mu2=(d.var() - d.mean()) / 2,
                        error=d.var() / 2 * (3 / d.size) ** 0.5,
                        excluded="clipped" if clipped else None,
                        differences=Histogram(
                            first=bins.min() * width,
                            width=width,
                            counts=np.bincount(bins - bins.min()).tolist(),
                        ),
                    )
                )
            center = tuple(self._chart.centers[n]) if self._chart else (0, 0)
            patches.append(
                Patch(
                    number=n + 1,
                    name=name,
                    center=center,
                    pixels=values.shape[1],
                    channels=channels,
                )
            )
        noise = [
            fit_points(
                name,
                [
                    Point(level=c.mean, variance=c.variance, error=c.error)
                    for p in patches
                    if not (c := p.channels[k]).excluded
                ],
                step=step,
                black_level=self._encoding.black_level,
            )
            for k, name in enumerate(names)
        ]
        height, width = self._first.shape[:2]
        profile = Profile(
            method="chart" if self._chart else "scene",
            bayer=self._encoding.bayer,
            capture=self._capture.replace(size=(width, height), frames=self._seen, dropped=dropped),
            black_level=self._encoding.black_level,
            white_level=white,
            step=step,
            noise=noise,
            white_level_inferred=self._encoding.white_level is None,
            correlation=Correlation(
                neighbors=0, frames=0, channels=(0, 0, 0) if len(names) == 3 else ()
            ),
            patches=patches if self._chart else (),
        )
        levels = profile.gray(np.linspace(0.1, 0.75, 8) * white)
        return profile.replace(
            precision=Z95 * (profile.variance_error(levels) / profile.variance(levels)).max()
        )
