"""The Help menu's two pages."""

import platform
from collections.abc import Iterable
from html import escape

import cv2
import numpy as np
import pyqtgraph
import PySide6
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QMessageBox,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from noisebench import __version__
from noisebench_app import dialogs
from noisebench_app.gui.places import Places

# These are in no menu: they go to the part of the window that has the focus.
_FOCUS_KEYS = (
    ("Arrows", "Image: pan"),
    ("1 to 4, arrows", "Image: move a corner of the chart"),
    ("PgUp, PgDown", "Image: another patch, or move the divider"),
    ("Ctrl+C", "Plot or table: copy"),
    ("S", "Plot: save"),
    ("Home", "Plot: show everything"),
)


def show_about(parent: QWidget, places: Places) -> None:
    facts = {
        "Python": platform.python_version(),
        "Qt for Python": PySide6.__version__,
        "NumPy": np.__version__,
        "OpenCV": cv2.__version__,
        "pyqtgraph": pyqtgraph.__version__,
        "System": f"{platform.system()} {platform.release()}",
        "Settings": str(places.settings),
        "Autosave": str(places.autosave),
        "Log": str(places.log),
    }
    box = QMessageBox(parent, textFormat=Qt.TextFormat.RichText)
    box.setWindowTitle("About Noisebench")
    box.setIconPixmap(parent.windowIcon().pixmap(64))
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText(
        f"<h3>Noisebench {__version__}</h3>"
        "<p>Calibrates a camera's noise, then finds edges and maps tones with it. MIT license.</p>"
        f"{_table(facts.items())}"
    )
    dialogs.show(box)


def show_shortcuts(parent: QWidget, actions: Iterable[QAction]) -> None:
    native = QKeySequence.SequenceFormat.NativeText
    rows = [
        (action.shortcut().toString(native), action.text().replace("&", "").rstrip("…"))
        for action in actions
        if not action.shortcut().isEmpty()
    ]
    dialog = QDialog(parent)
    dialog.setWindowTitle("Keyboard shortcuts")
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    browser = QTextBrowser()
    browser.setHtml(_table([*rows, *_FOCUS_KEYS]))
    layout = QVBoxLayout(dialog)
    layout.addWidget(browser)
    layout.addWidget(buttons)
    dialog.resize(480, parent.height() * 3 // 4)
    dialogs.show(dialog)


def _table(rows: Iterable[tuple[str, str]]) -> str:
    cells = (
        f"<tr><td><nobr><b>{escape(name)}</b></nobr></td><td>{escape(value)}</td></tr>"
        for name, value in rows
    )
    return f"<table cellpadding='2' cellspacing='2'>{''.join(cells)}</table>"
