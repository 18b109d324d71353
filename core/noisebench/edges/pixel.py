"""The `pixel` method: the paper's unsmoothed test, with a confidence that is true.

A pixel scores its largest central difference over channels and directions, in standard deviations.
The calibration measured how flat pixels score, and the confidence picks a quantile of that.
"""

from dataclasses import dataclass
from functools import lru_cache, partial
from statistics import NormalDist

import numpy as np

from noisebench.edges.base import Edges, EdgeScore, Reading, false_rate
from noisebench.edges.differences import edges_over, score_map
from noisebench.edges.rows import Pixels, distance, load_row, new_rows
from noisebench.edges.table import Table, look_up, spatial_variance, tabulate
from noisebench.edges.thinning import thin_rows
from noisebench.image.arrays import FloatArray, Image
from noisebench.kernels import in_bands, kernel
from noisebench.model.profile import Profile

_STRIP = 48  # Rows.


@dataclass(eq=False)
class PixelScore(EdgeScore):
    def __post_init__(self) -> None:
        score_rows = partial(_score_rows, np.float32(self.profile.step))
        table = _weights(self.profile, self.white)
        self.scores = score_map(score_rows, self.image, self.bayer, table)

    def at(self, confidence: float) -> Edges:
        return edges_over(threshold(self.profile, false_rate(confidence)), self.scores, self.bayer)

    def measure(self, confidence: float) -> FloatArray:
        limit = np.float32(threshold(self.profile, false_rate(confidence)))
        return np.asarray(np.maximum(np.abs(self.scores) - limit, 0) / limit)

    def _inspect(self, x: int, y: int, rate: float) -> dict[str, Reading]:
        channels, window = self._window(x, y)
        cell = 2 if self.bayer else 1
        # The 4×4 pixels about the block that holds this one, as in `_block_levels`.
        block = window[1 - y // cell % 2 :, 1 - x // cell % 2 :][:4, :4]
        levels = np.einsum("i,j,ijc", [1, 2, 2, 1], [1, 2, 2, 1], block) / 36
        table = _weights(self.profile, self.white)
        weights = (table.channel(channels[0]) if self.bayer else table).at(levels)
        across, down = np.abs([window[2, 3] - window[2, 1], window[3, 2] - window[1, 2]])
        limit, step = threshold(self.profile, rate), np.float32(self.profile.step)
        return {
            self.profile.channels[channel]: Reading(
                float(max(dx, dy)), float(limit / weight - _tie_break(min(dx, dy), weight, step))
            )
            for channel, dx, dy, weight in zip(channels, across, down, weights, strict=True)
        }


def detect(image: Image, profile: Profile, white: float, confidence: float) -> Edges:
    """`PixelScore.at` for mono or RGB, a strip at a time: the scores never leave the cache."""
    pixels, table, height = Pixels.of(image), _weights(profile, white), len(image)
    limit, step = np.float32(threshold(profile, false_rate(confidence))), np.float32(profile.step)
    ridges, significant = np.empty(image.shape[:2], np.uint8), np.empty(image.shape[:2], bool)

    def band(start: int, stop: int) -> None:
        scores = np.empty((_STRIP + 4, image.shape[1]), np.float32)
        scored = max(start - 2, 0)
        for top in range(start, stop, _STRIP):
            bottom = min(top + _STRIP, stop)
            needed = min(bottom + 1, height)
            _score_rows(step, pixels, *table, scores, scored, needed)
            thin_rows(scores, limit, limit, np.float32(1), 0, ridges, significant, top, bottom)
            scored = needed

    in_bands(band, height)
    return Edges(ridges.view(bool), significant)


def allowance(profile: Profile, levels: FloatArray, rate: float) -> FloatArray:
    """The largest central difference that is no edge, DN, for `levels` with all channels."""
    deviations = [_deviation(profile, levels, c) for c in range(len(profile.channels))]
    return np.asarray(threshold(profile, rate) * np.stack(deviations, axis=-1))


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
    noise = profile.noise[channel]
    # A few electrons have a heavier tail than the normal law; half an electron² covers it.
    margin = profile.step**2 / 6 + (0 if noise.curve else noise.slope**2 / 2)
    deviation = np.sqrt(2 * spatial_variance(profile, levels, channel) + margin)
    if profile.spatial and (tilt := profile.spatial.tilt):
        deviation *= np.interp(levels.mean(axis=-1), tilt.levels, tilt.factors)
    return np.asarray(deviation)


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
    pixels: Pixels,
    table: FloatArray,
    white: float,
    scores: FloatArray,
    start: int,
    stop: int,
) -> None:
    """Row y goes to `scores[y % len(scores)]`."""
    _, height, width, _ = pixels.values.shape
    channels, blocks = len(pixels.channels), (width + 1) // 2
    rows = new_rows(4, channels, width, pixels.values.dtype)
    sums = new_rows(1, 1, width, pixels.number)[0, 0]
    levels, index = new_rows(1, channels, blocks, scores.dtype)[0], np.empty(blocks, np.uint32)
    weights = new_rows(1, channels, width, scores.dtype)[0]
    first = start + start % 2
    for top in range(first - 2, stop, 2):
        load_row(pixels, top + 1, rows[(top + 1) % 4])
        load_row(pixels, top + 2, rows[(top + 2) % 4])
        if top < first:
            continue
        for c in range(channels):
            _block_levels(rows, top, c, sums, levels[c, :blocks])
        look_up(table, white, levels, index, weights, True)
        for y in range(top, min(top + 2, height)):
            up, row, down = rows[(y - 1) % 4], rows[y % 4], rows[(y + 1) % 4]
            out = scores[y % len(scores)]
            for x in range(width):
                best, across = np.float32(0), True
                for c in range(channels):
                    dx = distance(row[c, x + 3], row[c, x + 1])
                    dy = distance(down[c, x + 2], up[c, x + 2])
                    tie_break = _tie_break(np.float32(min(dx, dy)), weights[c, x], step)
                    score = (np.float32(max(dx, dy)) + tie_break) * weights[c, x]
                    across = dx >= dy if score > best else across
                    best = max(best, score)
                out[x] = best if across else -best


@kernel
def _block_levels(rows: Image, top: int, c: int, sums: Image, out: FloatArray) -> None:
    """The level of each 2×2 block, from all the pixels that its four tests compare.

    A pixel's own level is too noisy: where it dips, the allowance would shrink and let noise by.
    """
    r0, r1 = rows[(top - 1) % 4, c], rows[top % 4, c]
    r2, r3, number = rows[(top + 1) % 4, c], rows[(top + 2) % 4, c], sums.dtype.type
    for x in range(len(sums)):
        sums[x] = number(r0[x]) + number(r3[x]) + number(2) * (number(r1[x]) + number(r2[x]))
    left, right = sums[1:], sums[3:]  # Read as whole pairs, which lets the loop vectorize.
    for x in range(len(out)):
        outer, inner = left[2 * x] + right[2 * x + 1], left[2 * x + 1] + right[2 * x]
        out[x] = np.float32(number(outer + number(2) * inner)) / np.float32(36)
