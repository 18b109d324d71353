"""A stage, and the ways in which a user and the window act on it."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage

from noisebench.image.encoding import Encoding, Picture
from noisebench.model.profile import Profile
from noisebench_app.gui.stage.worker import LatestWorker
from tests.simulation import chart_scene

SCENE, CENTERS = chart_scene(320, 240)
PROFILE = Profile.linear(0.25, 1 + 1 / 12, white_level=255, channels=3)
"""That of a `SimulatedCamera` with its defaults."""


class Bench:
    def __init__(self, stage, qtbot):
        self.stage, self.qtbot = stage, qtbot

    def show(self, *frames, **declared):
        for frame in frames:
            self.stage.show_frame(Picture(frame, Encoding(**declared)))
        self.settle()

    def settle(self):
        workers = self.stage.findChildren(LatestWorker)

        def at_rest():
            preview = self.stage.page.preview
            return all(worker.idle for worker in workers) and not (preview and preview.lagging)

        self.qtbot.wait(1)
        self.qtbot.waitUntil(at_rest, timeout=120_000)

    def shortcut(self, key):
        self.qtbot.keyClick(self.stage, key, Qt.KeyboardModifier.ControlModifier)
        self.settle()

    def choose(self, box, label):
        assert box.findText(label) >= 0
        box.setCurrentText(label)
        self.settle()

    def at(self, x, y):
        """Where the middle of image pixel (x, y) lies on the canvas."""
        to_canvas = self.stage.viewport.transform(self.stage.page.canvas)
        return to_canvas.map(QPointF(x + 0.5, y + 0.5)).toPoint()

    def click(self, x, y):
        self.qtbot.mouseClick(self.stage.page.canvas, Qt.MouseButton.LeftButton, pos=self.at(x, y))

    def drag(self, start, end):
        canvas, start, end = self.stage.page.canvas, self.at(*start), self.at(*end)
        self.qtbot.mousePress(canvas, Qt.MouseButton.LeftButton, pos=start)
        self.qtbot.mouseMove(canvas, end)
        self.qtbot.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=end)
        self.settle()

    def hover(self, x, y):
        texts = self.record(self.stage.pointer_text)
        self.qtbot.mouseMove(self.stage.page.canvas, self.at(x, y))
        self.settle()
        return texts[-1]

    def record(self, signal):
        emitted = []
        signal.connect(emitted.append)
        return emitted

    def screen(self, canvas=None):
        """What the canvas paints, as RGB."""
        image = (canvas or self.stage.page.canvas).grab().toImage()
        image = image.convertToFormat(QImage.Format.Format_RGBX8888)
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]

    def color(self, x, y):
        point = self.at(x, y)
        return self.screen()[point.y(), point.x()].tolist()

    @property
    def message(self):
        return " ".join(self.stage.page.canvas.message)

    @property
    def remark(self):
        return self.stage.confidence_bar.remark.text()
