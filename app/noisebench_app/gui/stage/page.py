"""What the Live, Edges and Tone pages share: a worker, a canvas and its messages."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from noisebench.errors import NoisebenchError, ProfileError
from noisebench_app.gui.stage.canvas import Canvas
from noisebench_app.gui.stage.scene import Preview, Scene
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
        self._last_fault = ""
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
        self._patience.stop()
        self.preview, self._refused = None, False
        self.canvas.show_message(title, detail)
        self.remarked.emit("", False)

    def shutdown(self) -> None:
        self._patience.stop()
        self.worker.stop()

    def _take(self, preview: Shown) -> None:
        self._patience.stop()
        self.preview, self._refused = preview, False
        self.present(preview)
        self.drawn.emit()

    def _say_preparing(self) -> None:
        self.canvas.show_message("Preparing the preview…", "The first time takes a few seconds.")

    def _explain(self, error: Exception) -> None:
        if isinstance(error, ProfileError):
            self.clear("The profile does not suit these frames", str(error))
        else:
            self.clear("This preview cannot be shown", str(error))
        self._refused = True
        self.drawn.emit()
        if not isinstance(error, NoisebenchError) and repr(error) != self._last_fault:
            self._last_fault = repr(error)
            raise error  # For the application's log: once, not at every frame.
