"""From the measured pixels to a Profile."""

from collections.abc import Iterable, Sequence
from functools import partial, reduce
from operator import add

import numpy as np

from noisebench.chart.layout import Chart
from noisebench.errors import MeasurementError
from noisebench.image.arrays import Image
from noisebench.image.channels import RGB
from noisebench.image.encoding import Encoding, sample_rows
from noisebench.measure.accumulate.sums import FEW_FRAMES, Range, Sums
from noisebench.measure.fit import fit_points
from noisebench.measure.groups import Pool
from noisebench.measure.guards.findings import bench_findings, profile_findings
from noisebench.measure.guards.pixels import Pixels
from noisebench.measure.guards.steadiness import refuse_changing_gain
from noisebench.measure.precision import precision
from noisebench.model.capture import Capture
from noisebench.model.findings import Finding
from noisebench.model.noise import Correlation
from noisebench.model.profile import Profile


def build_profile(
    views: Sequence[Pixels],
    channels: tuple[str, ...],
    encoding: Encoding,
    levels: Range,
    capture: Capture,
    chart: Chart | None,
    findings: Iterable[Finding],
) -> Profile:
    """The profile of `views`, or a `MeasurementError` if they cannot be trusted."""
    _refuse_shaken(max(views, key=lambda view: view.sums.frames))
    total = reduce(add, (view.sums.bench for view in views))
    bench = total * (1 / sum(view.sums.frames for view in views))
    pool = Pool(views, levels.step)
    noise = tuple(
        fit_points(
            name,
            pool.points(index),
            step=levels.step,
            black_level=encoding.black_level,
            white_level=levels.white,
            colors=partial(pool.colors, index) if channels == RGB else None,
        ).widened(bench.doubt)
        for index, name in enumerate(channels)
    )
    profile = Profile(
        method="scene" if chart is None else "chart",
        capture=capture,
        bayer=encoding.bayer,
        black_level=encoding.black_level,
        white_level=levels.white,
        white_level_inferred=not levels.is_declared,
        step=levels.step,
        noise=noise,
        correlation=Correlation(
            neighbors=np.clip(bench.neighbors, -1, 1),
            frames=min(bench.frames, 1) if capture.frames > 2 else None,
            channels=bench.channels.clip(-1, 1).tolist(),
        ),
        patches=() if chart is None else tuple(pool.patches(chart)),
    )
    found = (*findings, *bench_findings(bench, views), *profile_findings(profile, bench))
    lossy = any(finding.kind == "compression" for finding in found)
    refuse_changing_gain(profile, views, bench, lossy=lossy)
    return profile.replace(findings=found, precision=precision(profile))


def refuse_clipped(frame: Image, sums: Sums) -> None:
    """What is left of a blown-out or black picture is too little to speak for the camera."""
    rows = sample_rows(frame)
    # The tiles favor whatever is not clipped, so the share of the area comes from the frame.
    area = float((rows >= np.nanmax(rows)).mean()) if sums.high.mean() > sums.frames / 5 else 0
    white, black = max(area, float((sums.high > 0).mean())), float((sums.low > 0).mean())
    if white > 0.8 or black > 0.95:
        state, remedy = ("blown out", "Shorten") if white > 0.8 else ("black", "Lengthen")
        raise MeasurementError(
            f"The picture is {state}: {max(white, black):.0%} of it is clipped. "
            f"{remedy} the exposure and measure again."
        )


def _refuse_shaken(view: Pixels) -> None:
    """Vibration is kept out either by flat areas or by enough frames to learn its course."""
    shake = view.sums.bench.shake / view.sums.frames
    if view.sums.frames <= FEW_FRAMES and shake * view.least_slope > 0.15:
        raise MeasurementError(
            f"The scene moves by {shake**0.5:.2f} px rms and has no flat area, so in these few "
            "frames motion cannot be told from noise. Steady the camera, or give 16 frames or more."
        )
