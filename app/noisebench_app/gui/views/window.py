"""The main window: where each part sits, and the menus."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QSplitter, QWidget

from noisebench_app.gui.stage import Stage
from noisebench_app.gui.views import parts
from noisebench_app.gui.views.camera_page import CameraPage
from noisebench_app.gui.views.chart_page import ChartPage
from noisebench_app.gui.views.commands import Commands
from noisebench_app.gui.views.export_page import ExportPage
from noisebench_app.gui.views.findings import Findings
from noisebench_app.gui.views.inspect_page import InspectPage
from noisebench_app.gui.views.measure_page import MeasurePage
from noisebench_app.gui.views.notices import Notices
from noisebench_app.gui.views.steps import StepBar
from noisebench_app.plots.panel import AnalysisPanel

_PREFERRED_SIZE = QSize(1600, 920)
_LEAST_SIZE = QSize(900, 460)
_COLUMN_WIDTHS = (290, 640, 430)


class Window(QMainWindow):
    opened = Signal(str)
    """A path or address that was chosen, dropped, or picked from the recent list."""
    closing = Signal(QCloseEvent)

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Noisebench")
        self.setAcceptDrops(True)
        self.commands = commands = Commands(self)
        self.steps = StepBar(commands)
        self.notices = Notices()
        self.stage = Stage()
        self.panel = AnalysisPanel()
        self.findings = Findings()
        self.camera_page = CameraPage(commands)
        self.chart_page = ChartPage(commands.find_chart, self.stage.bar.place)
        self.measure_page = MeasurePage(commands)
        self.inspect_page = InspectPage(commands)
        self.export_page = ExportPage(commands)
        self._pages = (
            self.camera_page,
            self.chart_page,
            self.measure_page,
            self.inspect_page,
            self.export_page,
        )
        self.recent = QMenu("Open &recent", self)
        self.rates, self.pointer = parts.text(wrap=False), parts.text(wrap=False)
        self._columns = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._sidebar = parts.Sidebar(*self._pages, self.findings, None)
        self._center = QWidget()
        self._narrow = False
        self._lay_out()
        self._add_menus()
        self._turn_page(0)
        self.stage.setFocus()
        self.steps.selected.connect(self._turn_page)
        self.stage.pointer_text.connect(self.pointer.setText)
        self.stage.patch_selected.connect(self.panel.select_patch)
        self.panel.patch_selected.connect(self.stage.select_patch)
        self.stage.confidence_changed.connect(self.panel.set_confidence)
        commands.plots.toggled.connect(self._share_room)
        self.notices.posted.connect(self._uncover_notices)
        commands.quit.triggered.connect(self.close)
        commands.dismiss.triggered.connect(self.notices.dismiss_latest)
        commands.full_screen.triggered.connect(
            lambda: self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
        )

    def menu_actions(self) -> list[QAction]:
        return [action for menu in self._menus for action in menu.actions()]

    def show_recent(self, addresses: Sequence[str]) -> None:
        self.recent.clear()
        self.recent.menuAction().setEnabled(bool(addresses))
        for address in addresses:
            action = self.recent.addAction(address.replace("&", "&&"))
            action.triggered.connect(partial(self._reopen, address))

    def save_layout(self, settings: QSettings) -> None:
        settings.setValue("window/geometry", self.saveGeometry())
        settings.setValue("window/columns", self._columns.saveState())
        self.stage.save_state(settings)

    def restore_layout(self, settings: QSettings) -> None:
        geometry, columns = settings.value("window/geometry"), settings.value("window/columns")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableSize()
            self.resize(_PREFERRED_SIZE.boundedTo(room))
            if self.size() != _PREFERRED_SIZE:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        if isinstance(columns, QByteArray):
            self._columns.restoreState(columns)
        self.stage.restore_state(settings)
        self.panel.set_confidence(self.stage.confidence)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closing.emit(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        wanted = (part.minimumSizeHint().width() for part in (self.stage, self.panel))
        narrow = self.width() < self._sidebar.minimumWidth() + sum(wanted)
        if narrow != self._narrow:
            self._narrow = narrow
            self.commands.plots.setChecked(not narrow)
            self._share_room()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls())

    def dropEvent(self, event: QDropEvent) -> None:
        addresses = [url.toLocalFile() or url.toString() for url in event.mimeData().urls()]
        frames = [address for address in addresses if not address.lower().endswith(".json")]
        if len(frames) > 1:
            self.notices.post(
                "source", "Drop one file, or the folder that holds the frames.", "error"
            )
            return
        for address in addresses:
            self.opened.emit(address)

    def _reopen(self, address: str, _checked: bool = False) -> None:
        self.opened.emit(address)

    def _share_room(self) -> None:
        """In a narrow window the image and the plots take turns."""
        plots = self.commands.plots.isChecked()
        self.panel.setVisible(plots)
        self._center.setVisible(not (plots and self._narrow))

    def _uncover_notices(self) -> None:
        if self._narrow:
            self.commands.plots.setChecked(False)

    def _turn_page(self, index: int) -> None:
        for page in self._pages:
            page.setVisible(page is self._pages[index])

    def _lay_out(self) -> None:
        center = parts.column(self.notices)
        center.addWidget(self.stage, 1)
        center.setSpacing(0)
        self._center.setLayout(center)
        for stretch, part in ((0, self._sidebar), (3, self._center), (2, self.panel)):
            self._columns.addWidget(part)
            self._columns.setStretchFactor(self._columns.count() - 1, stretch)
        self._columns.setSizes(_COLUMN_WIDTHS)
        whole = parts.column(self.steps, self._columns)
        whole.setSpacing(0)
        content = QWidget()
        content.setLayout(whole)
        self.setCentralWidget(content)
        self.setMinimumSize(_LEAST_SIZE)
        self.pointer.setMinimumWidth(1)
        self.statusBar().addWidget(self.rates)
        self.statusBar().addWidget(self.pointer, 1)
        self.pointer.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def _add_menus(self) -> None:
        do = self.commands
        appearance = QMenu("&Appearance", self)
        appearance.addActions(do.appearance.actions())
        groups = {
            "&File": (
                [do.open_file, do.open_folder, do.open_stream, do.open_profile],
                [self.recent.menuAction()],
                [do.save, do.save_all, do.export, do.report, do.convert, do.save_preview],
                [do.check, do.remove],
                [do.quit],
            ),
            "&Camera": (
                [do.find_cameras, do.reconnect, do.lock, do.play],
                [do.find_chart],
                [do.faults.menuAction()],
            ),
            "&Measure": (
                [do.measure, do.finish, do.reset, do.record],
                [do.dark, do.dark_folder, do.flat, do.flat_folder],
                [do.exposure_series, do.gain_series, do.merge],
            ),
            "&View": (
                self.steps.step_actions,
                self.stage.menu_actions(),
                [do.plots, appearance.menuAction(), do.full_screen, do.dismiss],
            ),
            "&Help": ([do.shortcuts, do.about],),
        }
        self._menus = [self.menuBar().addMenu(title) for title in groups]
        for menu, sections in zip(self._menus, groups.values(), strict=True):
            menu.setToolTipsVisible(True)
            for section in sections:
                menu.addSeparator()
                menu.addActions(section)
        for action in self.menu_actions():
            if action.isCheckable():
                action.setIconVisibleInMenu(False)  # An icon would hide the check mark.
