"""A long run and large frames, each in a fresh process whose peak memory is its own."""

import time
from dataclasses import replace
from functools import partial
from itertools import islice
from statistics import median

from benchmarks.speed.cases import Case
from benchmarks.speed.features import FEATURES, LARGE, calibrate
from benchmarks.speed.run import judged, ms, table, times
from benchmarks.speed.timing import in_fresh_process, peak_megabytes, race

_LONG_CASE, _LONG_FRAMES = Case("1600×1200"), 10_000
_LONG_MB, _FLAT_MB = 500, 12  # The latter is two frames.
_LARGE_MB, _LARGE_COST = 2000, 2
_CALIBRATE, _CALIBRATION_FRAMES = "`calibrate`, 16 frames", 16
_JOBS = {feature.name: feature.ours for feature in FEATURES}
_ON_MOSAICS = (_CALIBRATE, "`contour` edges", "`tone_map`")


def main(run):
    if run.wants("long run `calibrate`", _LONG_CASE):
        table(
            f"**A long run** of `calibrate` on {_LONG_CASE}. The peak is the whole process's, the "
            "simulated camera included.",
            [
                "Frames",
                "Ours (ms a frame)",
                f"Peak (MB, ≤ {_LONG_MB})",
                f"Growth in the second half (MB, ≤ {_FLAT_MB})",
            ],
            in_fresh_process(long_run, _LONG_FRAMES),
        )
    jobs = [(name, replace(LARGE, layout="RGB")) for name in (_CALIBRATE, *_JOBS)]
    jobs += [(name, LARGE) for name in _ON_MOSAICS]
    table(
        "**Large frames.** The cost of a pixel, over its cost at 1080p: in the same format, and "
        "in 8-bit RGB. The peak includes the input.",
        [
            "Job",
            "Frames",
            "Ours (ms)",
            f"Same format (≤ {_LARGE_COST}×)",
            "8-bit RGB",
            f"Peak (MB, ≤ {_LARGE_MB:,})",
        ],
        (row for job in jobs if run.wants(*job) for row in in_fresh_process(large_frames, *job)),
    )


def long_run(report, count):
    peaks = []

    def watched():
        for index, frame in enumerate(_LONG_CASE.stream(), 1):
            if index % (count // 2) == 0:
                peaks.append(peak_megabytes())
            yield frame

    seconds = _calibration_time(_LONG_CASE, watched(), count)
    peak, growth = peak_megabytes(), peaks[-1] - peaks[0]
    memory = judged(f"{peak:.0f}", peak <= _LONG_MB), judged(f"{growth:.0f}", growth <= _FLAT_MB)
    report((f"{count:,}", ms(seconds / count), *memory))


def large_frames(report, name, case):
    small = replace(case, size="1080p")
    cases = (replace(small, bits=8, layout="RGB"), small, case)
    usual, same, large = (_time(name, each) / each.pixels for each in cases)
    peak = peak_megabytes()
    ratios = judged(times(large / same), large / same <= _LARGE_COST), times(large / usual)
    report(
        (name, case, ms(large * case.pixels), *ratios, judged(f"{peak:,.0f}", peak <= _LARGE_MB))
    )


def _time(name, case):
    """A large case runs warm after the small one of its format, and once if it is slow."""
    is_small = case.size == "1080p"
    if name == _CALIBRATE:
        runs = range(3 if is_small else 1)  # The median leaves out the cold one.
        return median(_calibration_time(case, case.stream(), _CALIBRATION_FRAMES) for _ in runs)
    job = partial(_JOBS[name], *case.frames(1), case)
    if is_small:
        job()
    return race(job, least=1)[0].wall


def _calibration_time(case, stream, count):
    """Seconds, without those that making the frames took. So many would not fit in memory."""
    making = 0.0

    def frames():
        nonlocal making
        while True:
            start = time.perf_counter()
            frame = next(stream)
            making += time.perf_counter() - start
            yield frame

    start = time.perf_counter()
    profile = calibrate(islice(frames(), count), case)
    seconds = time.perf_counter() - start - making
    assert profile.capture.frames >= 0.9 * count, f"only {profile.capture.frames} frames were used"
    return seconds
