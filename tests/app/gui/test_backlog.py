from concurrent.futures import CancelledError

import numpy as np
import pytest

from noisebench_app.gui.engine import backlog as module
from noisebench_app.gui.engine.backlog import Backlog


@pytest.fixture
def backlog():
    backlog = Backlog()
    with backlog.listening():
        yield backlog


def drain(backlog):
    backlog.close()
    return [(int(frame[0]), after_gap) for frame, after_gap in iter(backlog.get, None)]


def test_it_is_bounded_in_bytes_and_counts_what_it_drops(backlog, monkeypatch):
    monkeypatch.setattr(module, "MAX_BYTES", 300)
    for number in range(5):
        backlog.offer(np.full(100, number, np.uint8))
    assert backlog.dropped == 2
    assert drain(backlog) == [(0, False), (1, False), (2, False)]


def test_a_pause_drops_nothing_and_marks_the_gap(backlog):
    for number in range(5):
        backlog.paused = number in (1, 2)
        backlog.offer(np.array([number]))
    assert backlog.dropped == 0
    assert drain(backlog) == [(0, False), (3, True), (4, False)]


def test_an_error_overtakes_the_frames_that_wait(backlog):
    backlog.offer(np.zeros(1))
    backlog.close(CancelledError())
    with pytest.raises(CancelledError):
        backlog.get()
