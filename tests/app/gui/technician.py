"""Someone who works the window with the mouse and the keyboard."""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QDialog, QLineEdit

from noisebench_app.gui.control.bench import Bench

LEFT = Qt.MouseButton.LeftButton
PATIENCE_MS = 120_000  # The first measurement compiles its kernels.


class Technician:
    def __init__(self, app, qtbot, places):
        self.qtbot, self.bench = qtbot, Bench(app, places)
        self.window, self.shelf = self.bench.window, self.bench.shelf
        self.window.setWindowState(Qt.WindowState.WindowNoState)
        self.window.resize(1366, 768)
        self.window.show()
        self._activate()

    @property
    def profile(self):
        return self.shelf.current.profile

    @property
    def notices(self):
        return " ".join(self.window.notices.messages.values())

    @property
    def frames_used(self):
        snapshot = self.bench.measuring.snapshot
        return snapshot.frames if snapshot else 0

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)
        self.qtbot.wait(20)  # The window redraws on its timer.

    def read(self, words):
        self.wait(lambda: words in self.notices)

    def button(self, text):
        """The one to press: the last of that name, as a notice's comes after the step bar's."""
        buttons = self.window.findChildren(QAbstractButton)
        named = [b for b in buttons if b.text().strip() == text and b.isVisible()]
        return max(named, key=lambda button: button.property("role") != "step", default=None)

    def click(self, text):
        self.wait(lambda: self.button(text) and self.button(text).isEnabled())
        self.qtbot.mouseClick(self.button(text), LEFT)

    def click_row(self, items, row):
        center = items.visualItemRect(items.item(row)).center()
        self.qtbot.mouseClick(items.viewport(), LEFT, pos=center)

    def press(self, keys):
        self.qtbot.wait(20)
        QTest.keySequence(self.window, QKeySequence(keys))

    def type(self, field, text, *, enter=False):
        field.setFocus()
        field.selectAll()
        self.qtbot.keyClicks(field, str(text))
        if enter:
            self.qtbot.keyClick(field, Qt.Key.Key_Return)

    def answer(self, text):
        """Type into the dialog that is open, and accept it."""
        self.wait(self.dialog)
        field = next(f for f in self.dialog().findChildren(QLineEdit) if f.isVisible())
        field.setText(str(text))
        self.qtbot.keyClick(field, Qt.Key.Key_Return)
        self.wait(lambda: not self.dialog())
        self._activate()

    def dialog(self):
        return next((d for d in self.window.findChildren(QDialog) if d.isVisible()), None)

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        nothing = Qt.KeyboardModifier.NoModifier
        self.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, nothing))

    def open(self, path):
        before = self.bench.sources.feed
        self.drop(path)
        self.wait(lambda: self.bench.sources.feed not in (None, before))

    def measure(self):
        """Press F5, and wait for the result."""
        count = len(self.shelf.entries)
        self.press("F5")
        self.wait(lambda: not self.bench.measuring.job)
        assert len(self.shelf.entries) == count + 1, self.notices
        return self.profile

    def save(self, keys, path):
        self.press(keys)
        self.answer(path)
        self.read(f"Saved {path}")

    def on_image(self, x, y):
        """Where image pixel (x, y) lies on the stage's canvas."""
        stage = self.window.stage
        return stage.viewport.transform(stage.page.canvas).map(QPointF(x, y)).toPoint()

    def drag(self, start, end):
        canvas = self.window.stage.page.canvas
        self.qtbot.mousePress(canvas, LEFT, pos=self.on_image(*start))
        self.qtbot.mouseMove(canvas, self.on_image(*end))
        self.qtbot.mouseRelease(canvas, LEFT, pos=self.on_image(*end))

    def close(self):
        assert self.window.close()

    def _activate(self):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)
