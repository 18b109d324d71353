"""The whole application: the window, its controllers, and the order in which they stop."""

import logging

from PySide6.QtCore import QObject, QSettings, Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QCloseEvent, QDesktopServices
from PySide6.QtWidgets import QApplication, QMessageBox

from noisebench.sources.recording import NOTE_NAME
from noisebench_app.gui import theme
from noisebench_app.gui.control.aiming import Aiming
from noisebench_app.gui.control.autosave import Autosave
from noisebench_app.gui.control.background import Background
from noisebench_app.gui.control.guided import Guided
from noisebench_app.gui.control.handover import Handover
from noisebench_app.gui.control.measuring import Measuring
from noisebench_app.gui.control.presenter import Presenter
from noisebench_app.gui.control.shelf import Shelf
from noisebench_app.gui.control.sources import Sources
from noisebench_app.gui.engine.state import Request
from noisebench_app.gui.log import ErrorLog
from noisebench_app.gui.places import Places
from noisebench_app.gui.views.help import show_about, show_shortcuts
from noisebench_app.gui.views.window import Window
from noisebench_app.gui.views.wording import counted

_TICK_MS = 8


class Bench(QObject):
    def __init__(self, app: QApplication, places: Places) -> None:
        super().__init__()
        self._app, self._places = app, places
        self._settings = settings = QSettings(str(places.settings), QSettings.Format.IniFormat)
        self._apply_appearance()
        self.window = window = Window()
        self.background = background = Background(window.notices)
        self._log = ErrorLog(places.log, self._announce)
        logging.getLogger().addHandler(self._log)
        self._autosave = Autosave(places.autosave)
        self.sources = sources = Sources(window, background, settings)
        self.aiming = aiming = Aiming(window, background, sources)
        self.shelf = shelf = Shelf(window, background, self._autosave)
        self.measuring = Measuring(window, background, sources, aiming, shelf, self._autosave)
        self._guided = Guided(window, background, sources, aiming, self.measuring, shelf)
        self._handover = Handover(window, background, sources, shelf)
        self._presenter = Presenter(window, sources, aiming, self.measuring, shelf)
        self._timer = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._connect()
        window.restore_layout(settings)
        shelf.next_labels = shelf.next_labels.replace(operator=str(settings.value("operator", "")))
        shelf.show_labels()
        shelf.offer_recovered()
        self._presenter.tick()
        self._timer.start()

    def open(self, request: Request) -> None:
        """Open a source, or a saved profile."""
        path = request.path
        if path and path.suffix.lower() == ".json" and path.name != NOTE_NAME:
            self._handover.open(request.address)
        else:
            self.sources.open(request)

    def _connect(self) -> None:
        window, commands = self.window, self.window.commands
        self._timer.timeout.connect(self._tick)
        window.opened.connect(lambda address: self.open(Request(address)))
        window.closing.connect(self._close)
        self.sources.opened.connect(self._offer_estimate)
        commands.about.triggered.connect(lambda: show_about(window, self._places))
        commands.shortcuts.triggered.connect(lambda: show_shortcuts(window, window.menu_actions()))
        commands.appearance.triggered.connect(self._choose_appearance)
        for choice in commands.appearance.actions():
            choice.setChecked(choice.data() == self._appearance)
        self._app.styleHints().colorSchemeChanged.connect(self._apply_appearance)

    def _tick(self) -> None:
        self.sources.tick()
        self.aiming.tick(measuring=self.measuring.job is not None)
        self.measuring.tick()
        self._presenter.tick()

    @property
    def _appearance(self) -> theme.Appearance:
        stored = self._settings.value("appearance")
        return "light" if stored == "light" else "dark" if stored == "dark" else "desktop"

    def _apply_appearance(self) -> None:
        theme.apply(self._app, self._appearance)

    def _choose_appearance(self, choice: QAction) -> None:
        self._settings.setValue("appearance", choice.data())
        self._apply_appearance()

    def _offer_estimate(self) -> None:
        if self.sources.state and self.sources.state.is_still:
            self.window.notices.post(
                "offer",
                "This is a single image. Its noise can be estimated from its flat areas.",
                actions={"Estimate": self.window.commands.measure.trigger},
            )

    def _announce(self, error: str) -> None:
        """From any thread: say that an unexpected error was logged."""
        log = QUrl.fromLocalFile(self._places.log)
        self.background.post(
            lambda: self.window.notices.post(
                "unexpected",
                f"An unexpected error was logged, and your measurements are kept. {error}",
                "error",
                {"Open the log": lambda: QDesktopServices.openUrl(log)},
            )
        )

    def _close(self, event: QCloseEvent) -> None:
        """Stop timers, then workers, then the camera; the widgets go last."""
        if not self._timer.isActive():
            return
        if self.shelf.at_risk and not self._may_lose(self.shelf.at_risk):
            event.ignore()
            return
        self._timer.stop()
        self.measuring.leave()
        self.shelf.flush()
        self.sources.close()
        self.window.save_layout(self._settings)
        self._settings.setValue("operator", self.shelf.next_labels.operator)
        self._settings.sync()
        self.window.hide()
        self.window.stage.shutdown()
        self.background.close()
        self._autosave.close()
        self._app.styleHints().colorSchemeChanged.disconnect(self._apply_appearance)
        logging.getLogger().removeHandler(self._log)
        self._log.close()

    def _may_lose(self, count: int) -> bool:
        buttons = QMessageBox.StandardButton
        answer = QMessageBox.warning(
            self.window,
            "Noisebench",
            f"Autosave failed, so closing now loses {counted(count, 'unsaved profile')}.",
            buttons.Discard | buttons.Cancel,
            buttons.Cancel,
        )
        return answer == buttons.Discard
