"""Everything that the user can ask for: names, icons, shortcuts and tooltips in one place."""

from collections.abc import Set
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from noisebench.sources.demo import FAULTS
from noisebench_app.gui import theme
from noisebench_app.gui.views.parts import tip


class Commands(QObject):
    fault_switched = Signal(str, bool)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._add_sources()
        self._add_measuring()
        self._add_handover()
        self._add_window()
        self.faults = QMenu("Demo &faults", window, toolTipsVisible=True)
        self.faults.setIcon(theme.icon("flash-outline"))
        for name, description in FAULTS.items():
            action = self.faults.addAction(name.capitalize())
            action.setCheckable(True)
            action.setData(name)
            action.setToolTip(tip(description))
            action.triggered.connect(partial(self._switch_fault, action))

    def show_faults(self, active: Set[str] | None) -> None:
        self.faults.menuAction().setEnabled(active is not None)
        for action in self.faults.actions():
            action.setChecked(action.data() in (active or ()))

    def _switch_fault(self, action: QAction, _checked: bool = False) -> None:
        self.fault_switched.emit(action.data(), action.isChecked())

    def _add(self, name: str, icon: str, keys: str, about: str, short: str = "") -> QAction:
        action = QAction(theme.icon(icon), name, self)
        action.setShortcut(QKeySequence(keys))
        action.setIconText(short or name.replace("&", ""))
        native = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(tip(f"{about} ({native})"))
        return action

    def _add_sources(self) -> None:
        add = self._add
        self.open_file = add(
            "&Open a file…",
            "file-outline",
            "Ctrl+O",
            "Open a video, a stack of frames, one image or an EMVA 1288 descriptor.",
            "File",
        )
        self.open_folder = add(
            "Open a &folder…",
            "folder-outline",
            "Ctrl+Shift+O",
            "Open a folder of frames, or a recording.",
            "Folder",
        )
        self.open_stream = add(
            "Open a s&tream…", "web", "Ctrl+U", "Connect to a network camera by its address.", "URL"
        )
        self.find_cameras = add(
            "Look for &cameras", "refresh", "F6", "Look again for cameras that are plugged in."
        )
        self.reconnect = add(
            "&Reconnect", "power-plug-outline", "F7", "Connect again to a camera that was lost."
        )
        self.lock = add(
            "&Lock the controls",
            "lock-outline",
            "Ctrl+L",
            "Hold exposure, gain and white balance where they are now.",
            "Lock",
        )
        self.play = add(
            "&Play the frames", "play-outline", "F8", "Loop through the frames of this source."
        )
        self.play.setCheckable(True)
        self.find_chart = add(
            "Find the c&hart again",
            "magnify-scan",
            "Ctrl+Shift+K",
            "Forget where the chart was, and follow it automatically again.",
        )

    def _add_measuring(self) -> None:
        add = self._add
        self.measure = add(
            "&Measure", "play", "F5", "Measure the noise; press again to pause and to resume."
        )
        self.finish = add(
            "&Finish now", "stop", "Shift+F5", "Stop, and keep what has been measured so far."
        )
        self.reset = add(
            "&Reset", "restart", "Ctrl+R", "Stop, and discard the measurement in progress."
        )
        self.record = add(
            "Measure and re&cord…",
            "record-circle-outline",
            "Ctrl+Shift+R",
            "Measure, and keep every frame losslessly in a folder that can be opened again.",
        )
        self.dark = add(
            "Cap the &lens…",
            "circle-slice-8",
            "Ctrl+D",
            "Add dark frames to the profile, for the black level, dark noise and DSNU.",
        )
        self.dark_folder = add(
            "Add a folder of &dark frames…",
            "folder-outline",
            "Ctrl+Shift+D",
            "Add dark frames that were taken earlier with the same settings.",
            "Dark frames from a folder…",
        )
        self.flat = add(
            "Show a fl&at field…",
            "white-balance-sunny",
            "Ctrl+Shift+L",
            "Add frames of an even light, for PRNU: how much the pixels differ in sensitivity.",
        )
        self.flat_folder = add(
            "Add a folder of flat frame&s…",
            "folder-outline",
            "Ctrl+Shift+F",
            "Add frames of an even light that were taken earlier with the same settings.",
            "Flat frames from a folder…",
        )
        self.exposure_series = add(
            "&Exposure series…",
            "camera-iris",
            "Ctrl+Shift+G",
            "Measure at several exposures, and merge them into one profile from shadows to white.",
        )
        self.gain_series = add(
            "&Gain series…",
            "signal-cellular-3",
            "Ctrl+G",
            "Measure at several gains, with one profile for each.",
        )
        self.merge = add(
            "Merge the &ticked profiles",
            "call-merge",
            "Ctrl+Shift+M",
            "Join profiles of one gain and several exposures into one.",
            "Merge",
        )

    def _add_handover(self) -> None:
        add = self._add
        self.open_profile = add(
            "Open a &profile…",
            "folder-open-outline",
            "Ctrl+I",
            "Open saved profiles, to use or to overlay.",
            "Open",
        )
        self.remove = add(
            "&Close the profile",
            "close",
            "Ctrl+W",
            "Take the profile off the list. Its file, if it has one, stays.",
            "Close",
        )
        self.save = add(
            "&Save the profile…",
            "content-save-outline",
            "Ctrl+S",
            "Save the profile as JSON, which Noisebench and your scripts can open again.",
        )
        self.save_all = add(
            "Save a&ll the profiles…",
            "content-save-all-outline",
            "Ctrl+Shift+A",
            "Save every profile that is not saved yet, such as a series, into one folder.",
        )
        self.export = add(
            "&Export…",
            "export-variant",
            "Ctrl+E",
            "Save the profile, a PDF report, or a file for another program.",
        )
        self.report = add(
            "Write a PDF repor&t…",
            "file-document-outline",
            "Ctrl+P",
            "Write a report to send to a customer.",
        )
        self.convert = add(
            "Export for other pro&grams…",
            "swap-horizontal",
            "Ctrl+Shift+E",
            "Write the patch table as CSV, the model as OpenCV YAML, or a DNG noise profile.",
            "CSV, YAML or DNG…",
        )
        self.save_preview = add(
            "Save the pre&view…",
            "image-outline",
            "Ctrl+Shift+S",
            "Save the image that is shown, at full resolution.",
        )
        self.check = add(
            "Chec&k against…",
            "clipboard-check-outline",
            "F9",
            "Pass or fail, against a golden profile (.json) or a file of limits (.toml).",
            "Golden profile or limits…",
        )

    def _add_window(self) -> None:
        add = self._add
        self.quit = add(
            "&Quit", "exit-to-app", "Ctrl+Q", "Unsaved profiles are kept for next time."
        )
        self.plots = add("Show the &plots", "chart-line", "Ctrl+Shift+P", "Show or hide the plots.")
        self.plots.setCheckable(True)
        self.plots.setChecked(True)
        self.full_screen = add("F&ull screen", "fullscreen", "F11", "Use the whole screen.")
        self.dismiss = add("&Dismiss the notice", "close", "Esc", "Dismiss the latest notice.")
        self.shortcuts = add("&Keyboard shortcuts", "keyboard-outline", "F1", "List the shortcuts.")
        self.about = add(
            "&About Noisebench", "information-outline", "Shift+F1", "Versions, and where files are."
        )
        self.appearance = QActionGroup(self)
        for name, label in (
            ("desktop", "Like the &desktop"),
            ("light", "&Light"),
            ("dark", "Dar&k"),
        ):
            choice = self.appearance.addAction(label)
            choice.setCheckable(True)
            choice.setData(name)
