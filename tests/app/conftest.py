import time

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from pytestqt.qtbot import QtBot


@pytest.fixture(autouse=True)
def _wait_by_the_clock(monkeypatch):
    """pytest-qt's own wait ends on a signal, and beside busy threads may never get it."""

    def wait(_, ms):
        end = time.monotonic() + ms / 1000
        while time.monotonic() < end:
            time.sleep(0.001)
            QCoreApplication.processEvents()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    monkeypatch.setattr(QtBot, "wait", wait)
