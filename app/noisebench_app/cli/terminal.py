"""Results on standard output, progress on standard error."""

import re
import sys
from collections.abc import Iterable

from rich import box, progress, table
from rich.console import Console
from rich.text import Text

from noisebench.model.profile import Profile
from noisebench_app import summary

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def print_profile(profile: Profile) -> None:
    print_tables([*summary.tables(profile), summary.findings(profile)])


def print_tables(tables: Iterable[summary.Table]) -> None:
    console = Console(width=None if sys.stdout.isatty() else 120, highlight=False)
    for title, header, rows, notes in tables:
        console.print(_plain(title), style="bold")
        grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, show_header=bool(header))
        for name in header or ("", ""):
            grid.add_column(_plain(name), overflow="fold")
        for row in rows:
            grid.add_row(*map(_plain, row))
        if rows:
            console.print(grid)
        for note in notes:
            console.print(_plain(f" {note}"), style="dim")
        console.print()


def note(message: str) -> None:
    print(_plain(message), file=sys.stderr)


def progress_bar() -> progress.Progress:
    """Each task needs a `status` field."""
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.fields[status]}", markup=False),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        redirect_stdout=False,
    )


def _plain(text: str) -> Text:
    """Users' text is neither markup nor a command to the terminal."""
    return Text(_CONTROL_CHARACTERS.sub(" ", text))
