"""Clocks, and fresh processes to read them in."""

import multiprocessing
import os
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple
from unittest import mock

_ENOUGH_S = 0.4


class Cost(NamedTuple):
    """Seconds on the clock, and of all cores together, child processes included."""

    wall: float
    cpu: float

    def __sub__(self, other):
        return Cost(self.wall - other.wall, self.cpu - other.cpu)


def now():
    spent = os.times()
    return Cost(
        time.perf_counter(), time.process_time() + spent.children_user + spent.children_system
    )


def race(*jobs, least=3):
    """Each job's median cost. They take turns, so that a slow moment hits them alike.

    Warm them first. Quick jobs get more than `least` turns.
    """
    rounds, end = [], time.perf_counter() + _ENOUGH_S
    while len(rounds) < least or time.perf_counter() < end:
        rounds.append([_cost(job) for job in jobs])
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def _cost(job):
    start = now()
    job()
    return now() - start


def in_fresh_process(work, *arguments, **environment):
    """Run `work(report, *arguments)` in a new interpreter, and yield whatever it reports."""
    context = multiprocessing.get_context("spawn")
    reports, sender = context.Pipe(duplex=False)
    process = context.Process(target=work, args=(sender.send, *arguments))
    with mock.patch.dict(os.environ, environment), sender:
        process.start()
    with reports, suppress(EOFError):
        while True:
            yield reports.recv()
    process.join()
    if process.exitcode:
        raise SystemExit(f"A benchmark's process ended with code {process.exitcode}.")


def peak_megabytes():
    """Linux's high-water mark. That of `getrusage` starts from the parent process's."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
