"""From the measured pixels to a Profile."""

from collections.abc import Iterable, Sequence
from functools import partial, reduce
from operator import add

import numpy as np

from noisebench.errors import MeasurementError
from noisebench.image.arrays import Image
from noisebench.image.channels import RGB, channel_names
from noisebench.image.encoding import Encoding, sample_rows
from noisebench.measure.accumulate.sums import FEW_FRAMES, Sums
from noisebench.measure.accumulate.view import View
from noisebench.measure.fit import fit_points, with_common_curve
from noisebench.measure.groups import Pool
from noisebench.measure.guards.findings import (
    bench_findings,
    finding,
    light_findings,
    profile_findings,
)
from noisebench.measure.guards.pixels import Pixels
from noisebench.measure.guards.steadiness import gain_drift
from noisebench.measure.precision import precision
from noisebench.model.capture import Capture
from noisebench.model.findings import Finding
from noisebench.model.noise import Correlation
from noisebench.model.profile import Profile


def build_profile(
    views: Sequence[Pixels],
    latest: View,
    encoding: Encoding,
    capture: Capture,
    findings: Iterable[Finding],
) -> Profile:
    """The profile of `views`, or a `MeasurementError` if they cannot be trusted."""
    frame, levels, chart = latest.whole_frames[0], latest.range, latest.chart
    channels = channel_names(frame, encoding.bayer)
    longest = max(views, key=lambda view: view.sums.frames)
    blown = _blown_share(frame, longest.sums)
    _refuse_clipped(blown, longest.sums)
    _refuse_shaken(longest)
    total = reduce(add, (view.sums.bench for view in views))
    bench = total * (1 / sum(view.sums.frames for view in views))
    pool = Pool(views, levels.step)
    fits = [
        fit_points(
            name,
            pool.points(index),
            step=levels.step,
            black_level=encoding.black_level,
            white_level=levels.white,
            colors=partial(pool.colors, index) if channels == RGB else None,
        )
        for index, name in enumerate(channels)
    ]
    common = with_common_curve(fits, step=levels.step, white_level=levels.white)
    noise = tuple(channel.widened(bench.doubt) for channel in common)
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
    found = [*findings, *light_findings(profile, bench, views)]
    found += [*bench_findings(bench, views, blown), *profile_findings(profile, bench)]
    lossy = any(each.kind == "compression" for each in found)
    if drift := gain_drift(profile, views, bench, lossy=lossy):
        message = (
            f"The noise changed by {drift:.1%} along with the brightness, as when the camera's "
            "gain drifts. The profile is the average, and its intervals are wider for it."
        )
        found.append(finding("gain drift", drift, message, "warning"))
        profile = profile.replace(noise=tuple(each.widened(drift / 12**0.5) for each in noise))
    return profile.replace(findings=tuple(found), precision=precision(profile))


def _blown_share(frame: Image, sums: Sums) -> float:
    """The tiles favor whatever is not clipped, so the share of the area comes from the frame."""
    if not (sums.high > sums.frames / 2).any():
        return 0.0
    rows = sample_rows(frame)
    return float((rows >= np.nanmax(rows)).mean())


def _refuse_clipped(blown: float, sums: Sums) -> None:
    """What is left of a blown-out or black picture is too little to speak for the camera."""
    white = max(blown * (sums.high.mean() > sums.frames / 5), float((sums.high > 0).mean()))
    black = float((sums.low > 0).mean())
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
