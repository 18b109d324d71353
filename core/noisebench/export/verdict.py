"""Pass or fail from a 95% interval: inside passes, outside fails, across is undecided."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

Outcome = Literal["pass", "undecided", "fail"]
_SEVERITY: tuple[Outcome, ...] = ("pass", "undecided", "fail")


class Row(NamedTuple):
    """One figure against its limits."""

    figure: str
    measured: str
    allowed: str
    outcome: Outcome


@dataclass(frozen=True)
class Verdict:
    """The result of a check, with the figures that decided it."""

    against: str
    rows: tuple[Row, ...]

    @property
    def outcome(self) -> Outcome:
        return worst(row.outcome for row in self.rows)

    @property
    def summary(self) -> str:
        deciding = "; ".join(
            f"{row.figure} is {row.measured}" for row in self.rows if row.outcome == self.outcome
        )
        return {
            "pass": f"Every figure is within {self.against}.",
            "fail": f"Outside {self.against}: {deciding}.",
            "undecided": f"Too close to {self.against} to decide: {deciding}. Measure for longer.",
        }[self.outcome]


def judge(low: float, high: float, *, least: float, most: float) -> Outcome:
    """The interval from `low` to `high` against the limits `least` and `most`."""
    if least <= low and high <= most:
        return "pass"
    return "fail" if high < least or low > most else "undecided"


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    return max(outcomes, key=_SEVERITY.index)
