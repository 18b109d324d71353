"""The `pixel` method: the paper's unsmoothed test, with a confidence that is true.

A pixel scores its largest central difference over channels and directions, in standard deviations.
The calibration measured how flat pixels score, and the confidence picks a quantile of that.
"""

from functools import cached_property, lru_cache
from statistics import NormalDist

import numpy as np

from noisebench.edges.base import Edges, EdgeScore, Reading, false_rate
from noisebench.edges.differences import edges_over, score_map
from noisebench.edges.rows import load_row
from noisebench.edges.table import Table, look_up, spatial_variance, tabulate
from noisebench.image.arrays import FloatArray, Image
from noisebench.kernels import kernel
from noisebench.model.profile import Profile


class PixelScore(EdgeScore):
    @cached_property
    def scores(self) -> FloatArray:
        step = np.float32(self.profile.step)
        return score_map(
            lambda *arguments: _score_rows(step, *arguments),
            self.image,
            self.bayer,
            _weights(self.profile, self.white),
        )

    def at(self, confidence: float) -> Edges:
        return edges_over(threshold(self.profile, false_rate(confidence)), self.scores, self.bayer)

    def measure(self, confidence: float) -> FloatArray:
        limit = np.float32(threshold(self.profile, false_rate(confidence)))
        return np.asarray(np.maximum(np.abs(self.scores) - limit, 0) / limit)

    def _inspect(self, x: int, y: int, rate: float) -> dict[str, Reading]:
        channels, cross = self._cross(x, y)
        table = _weights(self.profile, self.white)
        weights = (table.channel(channels[0]) if self.bayer else table).at(cross[1:].mean(axis=0))
        across, down = np.abs(cross[1::2] - cross[2::2])
        limit, step = threshold(self.profile, rate), np.float32(self.profile.step)
        return {
            self.profile.channels[channel]: Reading(
                float(max(dx, dy)), float(limit / weight - _tie_break(min(dx, dy), weight, step))
            )
            for channel, dx, dy, weight in zip(channels, across, down, weights, strict=True)
        }


def allowance(profile: Profile, levels: FloatArray, rate: float) -> FloatArray:
    """The largest central difference that is no edge, DN, for `levels` with all channels."""
    deviations = [_deviation(profile, levels, c) for c in range(len(profile.channels))]
    return threshold(profile, rate) * np.stack(deviations, axis=-1)


def threshold(profile: Profile, rate: float) -> float:
    """The score that a share `rate` of this camera's flat pixels exceeds."""
    tests = 6 if len(profile.channels) == 3 else 2
    ideal = _sidak(rate, tests)
    if not (profile.spatial and profile.spatial.tail):
        return ideal
    knots = np.array([_sidak(point.rate, tests) for point in profile.spatial.tail])
    stretch = np.array([point.score for point in profile.spatial.tail]) / knots
    # A tail that was growing heavier is taken to go on so beyond the samples.
    growth = max(np.polyfit(knots, stretch, 1)[0], 0) if len(knots) > 1 else 0
    return float(ideal * (np.interp(ideal, knots, stretch) + growth * max(ideal - knots[-1], 0)))


def _sidak(rate: float, tests: int) -> float:
    """What the largest of `tests` independent normal differences exceeds at `rate`."""
    return -NormalDist().inv_cdf(-np.expm1(np.log1p(-rate) / tests) / 2)


def _deviation(profile: Profile, levels: FloatArray, channel: int) -> FloatArray:
    """The unit of the score, DN: σ of a central difference, with what `_tie_break` adds to it."""
    deviation = np.sqrt(2 * spatial_variance(profile, levels, channel) + profile.step**2 / 6)
    if profile.spatial and (tilt := profile.spatial.tilt):
        deviation *= np.interp(levels.mean(axis=-1), tilt.levels, tilt.factors)
    return deviation


@lru_cache(maxsize=8)
def _weights(profile: Profile, white: float) -> Table:
    return tabulate(profile, white, lambda levels, c: 1 / _deviation(profile, levels, c))


@kernel
def _tie_break(smaller: np.float32, weight: np.float32, step: np.float32) -> np.float32:
    """Up to half a code either way, from the smaller of a pixel's two differences.

    Differences are whole codes, so at low noise the next allowance up or down is several times
    off the promised rate. On flat areas this term is close to uniform, and fills the gaps.
    """
    return step * (min(np.float32(0.62) * smaller * weight, np.float32(1)) - np.float32(0.5))


@kernel
def _score_rows(
    step: np.float32,
    pixels: Image,
    table: FloatArray,
    white: float,
    scores: FloatArray,
    start: int,
    stop: int,
) -> None:
    _, width, channels = pixels.shape
    rows = np.empty((3, channels, width + 2), np.float32)
    levels = np.empty((channels, width), np.float32)
    weights = np.empty((channels, width), np.float32)
    index = np.empty(width, np.uint32)
    for y in range(start - 2, stop):
        load_row(pixels, y + 1, rows[(y + 1) % 3])
        if y < start:
            continue
        above, middle, below, out = rows[(y - 1) % 3], rows[y % 3], rows[(y + 1) % 3], scores[y]
        # The level of the pixels that are compared: the center's own noise would mislead.
        for c in range(channels):
            up, row, down, level = above[c], middle[c], below[c], levels[c]
            for x in range(width):
                level[x] = (row[x] + row[x + 2] + up[x + 1] + down[x + 1]) * np.float32(0.25)
        look_up(table, white, levels, index, weights)
        for x in range(width):
            out[x] = 0
        for c in range(channels):
            up, row, down, weight = above[c], middle[c], below[c], weights[c]
            for x in range(width):
                dx, dy = abs(row[x + 2] - row[x]), abs(down[x + 1] - up[x + 1])
                score = (max(dx, dy) + _tie_break(min(dx, dy), weight[x], step)) * weight[x]
                signed = score if dx >= dy else -score
                out[x] = signed if score > abs(out[x]) else out[x]
