"""From the measured pixels to a Profile."""

from collections.abc import Iterable, Sequence
from functools import partial, reduce
from operator import add

import numpy as np

from noisebench.chart.layout import Chart
from noisebench.errors import MeasurementError
from noisebench.image.channels import RGB
from noisebench.image.encoding import Encoding
from noisebench.measure.block import Range
from noisebench.measure.fit import fit_points
from noisebench.measure.groups import Pool
from noisebench.measure.guards.findings import bench_findings, profile_findings
from noisebench.measure.guards.pixels import Pixels
from noisebench.measure.guards.steadiness import refuse_changing_gain
from noisebench.model.capture import Capture
from noisebench.model.findings import Finding
from noisebench.model.intervals import Z95
from noisebench.model.noise import Correlation
from noisebench.model.profile import Profile

WORKING_LEVELS = 0.10, 0.75
"""The part of the range over which precision is stated."""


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
    _refuse_clipped(views)
    pool = Pool(views, levels.step)
    noise = tuple(
        fit_points(
            name,
            pool.points(index),
            step=levels.step,
            black_level=encoding.black_level,
            white_level=levels.white,
            colors=partial(pool.colors, index) if channels == RGB else None,
        )
        for index, name in enumerate(channels)
    )
    total = reduce(add, (view.sums.bench for view in views))
    bench = total * (1 / sum(view.sums.frames for view in views))
    profile = Profile(
        method="scene" if chart is None else "chart",
        capture=capture,
        bayer=encoding.bayer,
        black_level=encoding.black_level,
        white_level=levels.white,
        white_level_inferred=encoding.white_level is None,
        step=levels.step,
        noise=noise,
        correlation=Correlation(
            neighbors=np.clip(bench.neighbors, -1, 1),
            frames=min(bench.frames, 1),
            channels=bench.channels.clip(-1, 1).tolist(),
        ),
        patches=() if chart is None else tuple(pool.patches(chart)),
    )
    found = (*findings, *bench_findings(bench, views), *profile_findings(profile, bench))
    refuse_changing_gain(profile, views, lossy=any(f.kind == "compression" for f in found))
    return profile.replace(findings=found, precision=precision(profile))


def precision(profile: Profile) -> float:
    """Widest relative half-width of the 95% interval, over the working levels that were measured."""
    black = profile.black_level or 0
    working = black + np.linspace(*WORKING_LEVELS, 14) * (profile.white_level - black)
    low, high = np.transpose([channel.measured or (black, np.inf) for channel in profile.noise])
    levels = working[:, None].clip(low, high)
    return float(Z95 * (profile.variance_error(levels) / profile.variance(levels)).max())


def _refuse_clipped(views: Sequence[Pixels]) -> None:
    """What is left of a blown-out or black picture is its blurred edges, if anything."""
    sums = max(views, key=lambda view: view.sums.frames).sums
    for counts, state, remedy in (
        (sums.high, "blown out", "Shorten"),
        (sums.low, "black", "Lengthen"),
    ):
        if (share := float((counts > 0).mean())) > 0.9:
            raise MeasurementError(
                f"The picture is {state}: {share:.0%} of the measured pixels are clipped. "
                f"{remedy} the exposure and measure again."
            )
