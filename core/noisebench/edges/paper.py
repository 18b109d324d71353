"""The `paper` method: Hwang, Kim and Kweon (2007), eq. 13-18 as printed."""

from functools import lru_cache

import numpy as np

from noisebench.edges.base import Edges, EdgeScore, Reading, false_rate
from noisebench.edges.differences import edges_over, score_map
from noisebench.edges.rows import Pixels, distance, load_row, new_rows
from noisebench.edges.table import Table, look_up, tabulate
from noisebench.image.arrays import FloatArray
from noisebench.kernels import kernel
from noisebench.model.profile import Profile

_FLOAT_CODES = 65535  # A Skellam difference is a whole number, so float data is read as 16 bits.


class PaperScore(EdgeScore):
    def at(self, confidence: float) -> Edges:
        return edges_over(0, self._scores(confidence), self.bayer)

    def measure(self, confidence: float) -> FloatArray:
        return np.abs(self._scores(confidence))

    def _scores(self, confidence: float) -> FloatArray:
        table = _allowances(self.profile, self.white, false_rate(confidence))
        return score_map(_score_rows, self.image, self.bayer, table)

    def _inspect(self, x: int, y: int, rate: float) -> dict[str, Reading]:
        channels, window = self._window(x, y)
        table = _allowances(self.profile, self.white, rate)
        limits = (table.channel(channels[0]) if self.bayer else table).at(window[2, 2])
        differences = np.abs([window[2, 3] - window[2, 1], window[3, 2] - window[1, 2]]).max(0)
        return {
            self.profile.channels[channel]: Reading(float(difference), float(limit))
            for channel, difference, limit in zip(channels, differences, limits, strict=True)
        }


def allowance(profile: Profile, levels: FloatArray, rate: float) -> FloatArray:
    """I_A of eq. 15, DN, for `levels` with all channels."""
    return _from_variance(profile, profile.variance(levels), rate)


def _from_variance(profile: Profile, variance: FloatArray, rate: float) -> FloatArray:
    # Imported here to keep SciPy off the other methods' start-up.
    from noisebench.model.skellam import published_allowance

    code = 1.0 if profile.step or profile.white_level > 1 else 1 / _FLOAT_CODES
    # Eq. 16-17 divide by the allowance, which eq. 15 can make 0.
    return code * np.maximum(published_allowance(variance / code**2, false_rate=rate), 0.5)


@lru_cache(maxsize=8)
def _allowances(profile: Profile, white: float, rate: float) -> Table:
    variances = _variances(profile, white).values
    return Table(_from_variance(profile, variances, rate).astype(np.float32), white)


@lru_cache(maxsize=8)
def _variances(profile: Profile, white: float) -> Table:
    return tabulate(profile, white, lambda levels, c: profile.noise[c].variance(levels, c))


@kernel
def _score_rows(
    pixels: Pixels, table: FloatArray, white: float, scores: FloatArray, start: int, stop: int
) -> None:
    """Eq. 16-18, but summing only the positive terms, so that a stronger edge scores higher."""
    width, channels, zero = scores.shape[1], len(pixels.channels), np.float32(0)
    rows = new_rows(3, channels, width, pixels.values.dtype)
    limits, index = new_rows(1, channels, width, scores.dtype)[0], np.empty(width + 2, np.uint32)
    for y in range(start - 2, stop):
        load_row(pixels, y + 1, rows[(y + 1) % 3])
        if y < start:
            continue
        up, row, down, out = rows[(y - 1) % 3], rows[y % 3], rows[(y + 1) % 3], scores[y]
        look_up(table, white, row, index, limits, False)
        for x in range(width):
            across = downward = zero
            for c in range(channels):
                dx = np.float32(distance(row[c, x + 1], row[c, x + 3]))
                dy = np.float32(distance(up[c, x + 2], down[c, x + 2]))
                limit = limits[c, x + 2]
                across += max(dx - limit, zero) / limit
                downward += max(dy - limit, zero) / limit
            out[x] = across + downward if across >= downward else -(across + downward)
