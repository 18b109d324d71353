"""The paper's two noise bias compensations, each a table from observed level to output."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from noisebench.image.arrays import FloatArray
from noisebench.tone.likelihood import Likelihood
from noisebench.tone.prior import Prior

COMPENSATIONS = ("bayes", "scaled", "none")
"""NBC2, NBC1, and the plain curve."""
_MAX_ALPHA = 3
"""A larger α means that the image has next to no bias, and would only tilt the curve."""


class Response(NamedTuple):
    """What one channel's observed levels become. Outputs run from 0 to 1."""

    name: str
    levels: FloatArray
    """Observed levels, DN, rising."""
    plain: FloatArray
    compensated: FloatArray
    low: FloatArray
    """With `high`, the band that holds the clean pixel's output at the confidence asked for."""
    high: FloatArray

    @property
    def bias(self) -> FloatArray:
        """What the compensation removes: h of eq. 5."""
        return self.plain - self.compensated


@dataclass(frozen=True)
class Posterior:
    """What an observed level says of the clean output, in one channel (eq. 21)."""

    likelihood: Likelihood
    prior: Prior
    plain: FloatArray
    """The curve at the likelihood's levels."""

    def table(self, compensation: str) -> FloatArray:
        """The output at the likelihood's levels."""
        if compensation == "none":
            return self.plain
        return self._bayes() if compensation == "bayes" else self._scaled()

    def _bayes(self) -> FloatArray:
        """NBC2: eq. 23 taken from the plain output leaves the posterior mean of f(x0)."""
        likelihood, (shares, trust, _) = self.likelihood, self.prior
        clean = self.plain[likelihood.entries]
        mean = likelihood.over_nodes(shares * clean) / likelihood.over_nodes(shares)
        table = self.plain + likelihood.at_levels(trust) * (likelihood.at_levels(mean) - self.plain)
        # Where noise grows with level, a reading far below black would otherwise come out bright.
        return np.minimum.accumulate(table[::-1])[::-1]

    def _scaled(self) -> FloatArray:
        """NBC1: the plain output less α times the bias of a clean pixel at the observed level."""
        likelihood = self.likelihood
        sizes = likelihood.by_cell(np.ones(len(likelihood.levels)))
        clean = self.plain[likelihood.entries]
        noisy = clean + likelihood.moments(likelihood.by_cell(self.plain) / sizes, clean)[0]
        bias = np.interp(likelihood.levels, likelihood.nodes, noisy) - self.plain  # Eq. 13-14.

        # Eq. 15 is a regression of the expected error on the bias, so it needs no search.
        seen = self.prior.counts / max(self.prior.counts.sum(), 1)
        b, error = (likelihood.by_cell(y) / sizes for y in (bias, self.plain - self._bayes()))
        centered = b - seen @ b
        alpha = seen @ (centered * error) / (seen @ centered**2 + 1e-30)
        # The variance forgives a constant error. The squared error does not: it would be back at
        # the plain curve's at twice its own best α.
        limit = np.clip(1.5 * seen @ (b * error) / (seen @ b**2 + 1e-30), -_MAX_ALPHA, _MAX_ALPHA)
        return np.asarray(self.plain - np.median([0, alpha, limit]) * bias).clip(0, 1)

    def squared_error(self, compensation: str) -> float:
        """The mean squared error to expect of `table`."""
        at = self.likelihood.entries
        bias, variance = self.likelihood.moments(self.table(compensation)[at], self.plain[at])
        return float(np.average(bias**2 + variance, weights=self.prior.shares))

    def response(self, name: str, compensation: str, confidence: float) -> Response:
        likelihood = self.likelihood
        columns, at = likelihood.columns(), likelihood.entries
        shares = self.prior.shares
        # Where the prior is not trusted, neither is the narrow band that it would give.
        flat = likelihood.widths * np.where(likelihood.lit, 1, 1e-12)
        below = np.zeros(columns.shape)
        for prior, weight in ((shares, self.prior.trust), (flat, 1 - self.prior.trust)):
            running = np.cumsum(likelihood.band * prior[columns], axis=1)
            below += weight[:, None] * running / running[:, -1:]
        tail = (1 - confidence) / 2
        low, high = (
            self.plain[at[likelihood.starts + (below[:, :-1] < share).sum(axis=1)]]
            for share in (tail, 1 - tail)
        )
        table = self.table(compensation)[at]
        low, high = np.minimum(low, table), np.maximum(high, table)
        return Response(name, likelihood.nodes.copy(), self.plain[at], table, low, high)
