"""What a section is asked to do, and how it prints its figures."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from benchmarks.table import print_table


@dataclass(frozen=True)
class Run:
    folder: Path
    """Empty, and deleted afterward."""
    only: str
    minutes: float

    def wants(self, *names):
        """Whether to time the row that has these names."""
        label = " ".join(map(str, names)).lower()
        return all(word in label for word in self.only.lower().split())


def table(caption, header, rows):
    """Print rows as they come, and nothing if none does."""
    rows = iter(rows)
    if first := next(rows, None):
        print(caption, end="\n\n")
        print_table(header, chain([first], rows))


def figure(value):
    """Two significant digits, or a whole number."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}"


def ms(seconds):
    return figure(1000 * seconds)


def times(ratio):
    return f"{ratio:.2f}×" if ratio < 10 else f"{ratio:,.0f}×"


def verdict(floor, met):
    return f"{floor}: {'met' if met else '**missed**'}"


def judged(text, met):
    """A figure whose floor stands in its column's heading."""
    return text if met else f"**{text} (missed)**"
