"""The Stage: it holds the latest frame, and gives it to the page that is showing."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from PySide6.QtCore import QSettings, Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QSlider, QStackedWidget, QVBoxLayout, QWidget

from noisebench.chart.layout import Chart
from noisebench.files import StrPath
from noisebench.image.arrays import Image
from noisebench.image.encoding import Picture
from noisebench.model.profile import Profile
from noisebench.sources import write_image
from noisebench_app.gui.stage.bar import StageBar
from noisebench_app.gui.stage.confidence import ConfidenceBar
from noisebench_app.gui.stage.controls import restore_controls, save_controls
from noisebench_app.gui.stage.edges_page import EdgesPage
from noisebench_app.gui.stage.live_page import LivePage
from noisebench_app.gui.stage.look import Look
from noisebench_app.gui.stage.page import Page
from noisebench_app.gui.stage.scene import Scene
from noisebench_app.gui.stage.tone_page import TonePage
from noisebench_app.gui.stage.viewport import ZOOM_STEP, Viewport
from noisebench_app.gui.stage.worker import LatestWorker

_NO_SOURCE = "Choose a camera, or drop a video, a folder or an image here."


class Stage(QWidget):
    """Every method is for the GUI thread. Call `shutdown` before destroying it."""

    patch_selected = Signal(int)
    chart_moved = Signal(object)
    confidence_changed = Signal(float)
    pointer_text = Signal(str)
    saved = Signal(str)
    failed = Signal(str)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.frames_drawn = 0
        """Distinct frames that have reached a page's canvas."""
        self._latest: Picture | None = None
        self._picture: Picture | None = None  # The latest, or the frozen one.
        self._counted: Picture | None = None
        self._profile: Profile | None = None
        self._provisional = False
        self._chart: Chart | None = None
        self._look = Look()
        self._pointer: tuple[int, int] | None = None
        self._reader = LatestWorker("Pointer read-out", self)
        self._writer = ThreadPoolExecutor(1, "Preview writer")

        self.viewport = Viewport(self)
        self.live = LivePage(self.viewport)
        self.edges = EdgesPage(self.viewport)
        self.tone = TonePage(self.viewport)
        self.pages: list[Page[Any]] = [self.live, self.edges, self.tone]
        self.bar = StageBar([page.title for page in self.pages])
        self.confidence_bar = ConfidenceBar(self.live.meaning)
        self._stack = QStackedWidget()
        rows = QVBoxLayout(self)
        rows.setContentsMargins(8, 4, 8, 6)
        rows.setSpacing(6)
        rows.addWidget(self.bar)
        rows.addWidget(self._stack, stretch=1)
        rows.addWidget(self.confidence_bar)
        self._connect_pages()
        self._connect_actions()
        self.setFocusProxy(self.live.canvas)
        self.clear()

    @property
    def page(self) -> Page[Any]:
        return self.pages[self._stack.currentIndex()]

    @property
    def profile(self) -> Profile | None:
        return self._profile

    @property
    def confidence(self) -> float:
        return self.confidence_bar.value

    def show_frame(self, picture: Picture) -> None:
        """Show `picture` as soon as the page's thread is free. Its pixels must not change."""
        if self._latest and _format(self._latest) != _format(picture):
            self._start_over("", "")
        self._latest = picture
        if not self.bar.freeze.isChecked():
            self._picture = picture
            self.tone.observe(picture)
            self.viewport.set_size(picture.pixels.shape[1], picture.pixels.shape[0])
            self._refresh()

    def clear(self, message: str = "") -> None:
        """Forget the frames so far, and show `message` until the next one."""
        self._start_over("" if message else "No source", message or _NO_SOURCE)

    def set_profile(self, profile: Profile | None, *, provisional: bool = False) -> None:
        if profile is not self._profile:
            self._profile, self._provisional = profile, provisional
            self._refresh()

    def set_chart(self, chart: Chart | None) -> None:
        if chart is not self._chart:
            self._chart = chart
            self.live.canvas.set_chart(chart)
            self._refresh()

    def set_notice(self, text: str) -> None:
        self.bar.notice.setText(text)
        self.bar.notice.setVisible(bool(text))

    def select_patch(self, index: int | None) -> None:
        self.live.canvas.select_patch(index)

    def current_image(self) -> Image | None:
        """The preview on show, at the frame's own resolution."""
        return self.page.preview.full_size() if self.page.preview else None

    def save_preview(self, path: StrPath) -> None:
        """Write `current_image` in the background, then emit `saved` or `failed`."""
        if self.page.preview:
            self._writer.submit(self._write, path, self.page.preview.full_size)
        else:
            self.failed.emit("There is no preview to save yet. Wait until the page shows an image.")

    def menu_actions(self) -> list[QAction]:
        return self.bar.actions()

    def save_state(self, settings: QSettings) -> None:
        save_controls(self, settings)

    def restore_state(self, settings: QSettings) -> None:
        restore_controls(self, settings)

    def shutdown(self) -> None:
        """Join every thread, after the previews that are being saved are on disk."""
        self._writer.shutdown()
        self._reader.stop()
        for page in self.pages:
            page.shutdown()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _connect_pages(self) -> None:
        for page, tab in zip(self.pages, self.bar.tabs.actions(), strict=True):
            self._stack.addWidget(page)
            tab.triggered.connect(self._turn_page)
            page.changed.connect(self._refresh)
            page.drawn.connect(self._count_frame)
            page.pointed.connect(self._point)
            page.remarked.connect(self.confidence_bar.show_remark)
        self.live.canvas.patch_selected.connect(self.patch_selected)
        self.live.canvas.chart_moved.connect(self._adopt_chart)
        self.tone.freeze_wanted.connect(lambda: self.bar.freeze.setChecked(True))
        self.viewport.changed.connect(self._refresh)
        self.confidence_bar.changed.connect(self.confidence_changed)
        self.confidence_bar.changed.connect(self._refresh)
        self._reader.done.connect(self._show_reading)

    def _connect_actions(self) -> None:
        bar, slider, steps = self.bar, self.confidence_bar.slider, QSlider.SliderAction
        bar.freeze.toggled.connect(self._freeze)
        bar.brighten.toggled.connect(self._renew_look)
        bar.fit.triggered.connect(self.viewport.fit)
        bar.actual.triggered.connect(lambda: self.viewport.zoom_to(self.page.canvas, 1))
        bar.zoom_in.triggered.connect(lambda: self._zoom_by(ZOOM_STEP))
        bar.zoom_out.triggered.connect(lambda: self._zoom_by(1 / ZOOM_STEP))
        bar.place.triggered.connect(self._place_chart)
        self.live.place.clicked.connect(bar.place.trigger)
        bar.place.enabledChanged.connect(self.live.place.setEnabled)
        bar.raise_confidence.triggered.connect(
            lambda: slider.triggerAction(steps.SliderSingleStepAdd)
        )
        bar.lower_confidence.triggered.connect(
            lambda: slider.triggerAction(steps.SliderSingleStepSub)
        )

    def _start_over(self, title: str, detail: str) -> None:
        self._latest = self._picture = self._counted = None
        self.bar.freeze.setChecked(False)
        self._renew_look()
        self.tone.forget_frames()
        for page in self.pages:
            page.clear(title, detail)
        self._point(None)
        self.bar.show_zoom(None)

    def _refresh(self) -> None:
        if self._picture and self.isVisible():
            self.bar.show_zoom(self.viewport.zoom(self.page.canvas))
            profile = self._profile
            # Denoising takes longer than a provisional profile lasts.
            if self._provisional and self.tone.preview and self.tone.denoise.currentData():
                profile = self.tone.preview.scene.profile
            self.page.request(
                Scene(self._picture, self._look, profile, self._chart, self.confidence)
            )

    def _turn_page(self) -> None:
        index = self.bar.tabs.actions().index(self.bar.tabs.checkedAction())
        if self.pages[index] is not self.page:
            if self._picture:  # Neither may show an old frame, or an old message.
                self.page.clear()
                self.pages[index].clear()
            self._point(None)
            had_focus = self.page.isAncestorOf(self.window().focusWidget())
            self._stack.setCurrentIndex(index)
            self.setFocusProxy(self.page.canvas)
            if had_focus:
                self.setFocus()
            self.confidence_bar.reword(self.page.meaning)
            self._refresh()

    def _freeze(self, frozen: bool) -> None:
        if frozen and self.page.preview:
            self._picture = self.page.preview.scene.picture
        elif not frozen:
            self._picture = self._latest
            self.tone.stop_denoising()
            if self._picture:
                self.tone.observe(self._picture)
        self._refresh()

    def _renew_look(self) -> None:
        self._look = Look(brighten=self.bar.brighten.isChecked())
        self._refresh()

    def _zoom_by(self, factor: float) -> None:
        self.viewport.zoom_to(self.page.canvas, self.viewport.zoom(self.page.canvas) * factor)

    def _place_chart(self) -> None:
        self.bar.tabs.actions()[0].trigger()
        self.live.canvas.start_placing()

    def _adopt_chart(self, chart: Chart) -> None:
        self.set_chart(chart)
        self.chart_moved.emit(chart)

    def _count_frame(self) -> None:
        if self.page.preview and self.page.preview.scene.picture is not self._counted:
            self._counted = self.page.preview.scene.picture
            self.frames_drawn += 1
        if self._pointer:
            self._point(self._pointer)

    def _point(self, pixel: tuple[int, int] | None) -> None:
        self._pointer = pixel
        if pixel and self.page.preview:
            self._reader.submit(partial(self.page.preview.read, *pixel))
        else:
            self._reader.cancel()
            self._show_reading("")

    def _show_reading(self, text: str) -> None:
        self.pointer_text.emit(text)

    def _write(self, path: StrPath, draw: Callable[[], Image]) -> None:
        try:
            write_image(path, draw())
        except Exception as error:  # Nobody waits for this thread's result.
            self.failed.emit(str(error))
        else:
            self.saved.emit(str(path))


def _format(picture: Picture) -> object:
    return picture.pixels.shape, picture.pixels.dtype, picture.encoding
