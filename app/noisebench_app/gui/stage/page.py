"""What the Live, Edges and Tone pages share: a worker, a canvas and its messages."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from noisebench.errors import ProfileError
from noisebench_app.gui.stage.canvas import Canvas
from noisebench_app.gui.stage.scene import FIGURES_EVERY, Preview, Scene
from noisebench_app.gui.stage.tiles import Region
from noisebench_app.gui.stage.worker import LatestWorker

Shown = TypeVar("Shown", bound=Preview)

_PATIENCE_MS = 150


class Page(QWidget, Generic[Shown]):
    """Each page has its own thread, so that one compiling its kernels does not hold up another."""

    changed = Signal()
    """A control was moved: the page wants to be given the scene again."""
    drawn = Signal()
    pointed = Signal(object)
    remarked = Signal(str, bool)
    """A line to go under the confidence slider, and whether that confidence is extrapolated."""

    title: str
    meaning = "Allows 1 false edge in {} flat pixels."
    """The confidence in plain words, with a place for its odds."""
    needs_profile = ""
    """What to say while there is no profile; empty if the page needs none."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self.canvas = canvas
        self.preview: Shown | None = None
        self.worker = LatestWorker(f"{self.title} preview", self)
        self.worker.done.connect(self._take)
        self.worker.raised.connect(self._explain)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._say_preparing)
        # When the frames stop, the figures must become those of the last one.
        self._catch_up = QTimer(self, singleShot=True, interval=int(1000 * FIGURES_EVERY))
        self._catch_up.timeout.connect(self.changed)
        self._refused = False
        self.rows = QVBoxLayout(self)
        self.rows.setContentsMargins(0, 0, 0, 0)
        self.rows.setSpacing(6)
        canvas.resized.connect(self.changed)
        canvas.pointed.connect(self.pointed)

    def job(self, scene: Scene, region: Region) -> Callable[[], Shown]:
        """The work for the page's thread, with the controls as they stand now."""
        raise NotImplementedError

    def present(self, preview: Shown) -> None:
        self.canvas.show_tiles(*preview.tiles)

    def request(self, scene: Scene) -> None:
        if self.needs_profile and scene.profile is None:
            self.clear("No noise profile yet", self.needs_profile)
            return
        self.worker.submit(self.job(scene, self.canvas.viewport.region(self.canvas)))
        if not (self.preview or self._refused or self._patience.isActive()):
            self._patience.start()

    def clear(self, title: str = "", detail: str = "") -> None:
        """Show a message, and nothing of what was requested before."""
        self.worker.cancel()
        self._refused = False
        self.say(title, detail)

    def say(self, title: str, detail: str) -> None:
        """Put a message in the preview's place."""
        self._patience.stop()
        self.preview = None
        self.canvas.show_message(title, detail)
        self.remarked.emit("", False)

    def shutdown(self) -> None:
        self._patience.stop()
        self._catch_up.stop()
        self.worker.stop()

    def _take(self, preview: Shown) -> None:
        self._patience.stop()
        self.preview, self._refused = preview, False
        if preview.lagging:
            self._catch_up.start()
        self.present(preview)
        self.drawn.emit()

    def _say_preparing(self) -> None:
        self.canvas.show_message("Preparing the preview…", "The first time may take half a minute.")

    def _explain(self, error: Exception) -> None:
        if isinstance(error, ProfileError):
            self.say("The profile does not suit these frames", str(error))
        else:
            self.say("This preview cannot be shown", str(error))
        self._refused = True
        self.drawn.emit()
