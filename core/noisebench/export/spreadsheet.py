"""The patch table as CSV."""

import csv
import io
import re
from collections.abc import Iterator

from noisebench.errors import ProfileError
from noisebench.files import StrPath, write_text
from noisebench.model.profile import Profile

_HEADER = (
    "patch",
    "name",
    "channel",
    "mean (DN)",
    "variance (DN^2)",
    "standard error (DN^2)",
    "fitted variance (DN^2)",
    "mu1 (DN^2)",
    "mu2 (DN^2)",
    "left out",
    "camera",
    "serial number",
    "operator",
    "notes",
)
# Where the list separator is a semicolon, a spreadsheet starts a cell after each one.
_FORMULA = re.compile(r'(^|[;\t\r\n])(?=[\s"]*[-=+@])')

Cell = str | int | float


def write_csv(profile: Profile, path: StrPath) -> None:
    """A row per patch and channel; with no chart, a row per measured level and channel."""
    rows = list(_patch_rows(profile) if profile.patches else _level_rows(profile))
    if not rows:
        raise ProfileError("This profile holds no measured points for a table. Export it as YAML.")
    labels = [_spell(text) for _, text in profile.labels]
    table = io.StringIO()
    csv.writer(table).writerows([_HEADER, *([*map(_spell, row), *labels] for row in rows)])
    # Without the byte order mark, Excel garbles everything but ASCII.
    write_text(path, table.getvalue(), encoding="utf-8-sig")


def _patch_rows(profile: Profile) -> Iterator[tuple[Cell, ...]]:
    for patch in profile.patches:
        fitted = profile.variance([channel.mean for channel in patch.channels])
        for name, c, fit in zip(profile.channels, patch.channels, fitted, strict=True):
            figures = (c.mean, c.variance, c.error, fit, c.mu1, c.mu2) if patch.pixels else [""] * 6
            yield patch.number, patch.name, name, *figures, c.excluded or ""


def _level_rows(profile: Profile) -> Iterator[tuple[Cell, ...]]:
    for index, channel in enumerate(profile.noise):
        for point in channel.points:
            fit = profile.variance(profile.gray(point.level))[index]
            yield "", "", channel.name, point.level, point.variance, point.error, fit, "", "", ""


def _spell(cell: Cell) -> str:
    return _FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else f"{cell:.6g}"
