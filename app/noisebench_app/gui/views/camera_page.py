"""Step 1: the source."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidgetItem, QPushButton

from noisebench.sources import CameraInfo
from noisebench_app.gui import theme
from noisebench_app.gui.engine.state import DEMO, Request, SourceState
from noisebench_app.gui.views import parts
from noisebench_app.gui.views.commands import Commands
from noisebench_app.gui.views.controls import Controls
from noisebench_app.gui.views.options import Options
from noisebench_app.gui.views.wording import counted

_ADDRESS = Qt.ItemDataRole.UserRole


class CameraPage(parts.Page):
    chosen = Signal(str)
    """The address of a camera that was picked."""

    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self._cameras: Sequence[CameraInfo] = ()
        self._open: tuple[str, str, str] | None = None
        self._description = ""
        self._opening: str | None = None
        self.sources = parts.item_list("Sources")
        self.sources.itemClicked.connect(self._choose)
        self.sources.itemActivated.connect(self._choose)
        self.about = parts.text(role="muted")
        self.controls = Controls(commands.lock)
        self.options = Options()
        self._play = parts.framed_icon_button(commands.play)
        self._play.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._faults = QPushButton(commands.faults.icon(), "")
        self._faults.setMenu(commands.faults)
        self._faults.setToolTip(parts.tip("Spoil the demo bench, to see what Noisebench notices."))
        openers = (commands.open_file, commands.open_folder, commands.open_stream)
        self.fill(
            parts.row(parts.text("Source", "heading"), parts.icon_button(commands.find_cameras)),
            self.sources,
            parts.row(*map(parts.button, openers)),
            self.about,
            self._play,
            self.controls,
            self._faults,
            self.options,
        )
        self.show_source(None, None)

    def show_cameras(self, cameras: Sequence[CameraInfo]) -> None:
        self._cameras = cameras
        self._list_sources()

    def show_opening(self, label: str | None) -> None:
        self._opening = label
        self._describe()

    def show_source(self, request: Request | None, state: SourceState | None) -> None:
        self._open = None
        if request and state:
            icon = "web" if state.live else "image-outline" if state.is_still else "filmstrip"
            self._open = state.name, request.address, icon
        self._list_sources()
        self._description = _describe(state) if state else ""
        self._describe()
        self.controls.show_state(state)
        self._play.setVisible(bool(state and not (state.live or state.is_still)))
        faults = state.faults if state else None
        self._faults.setVisible(faults is not None)
        self._faults.setText(f" Demo faults: {f'{len(faults)} on' if faults else 'none'}")

    def _describe(self) -> None:
        self.about.setText(f"Opening {self._opening}…" if self._opening else self._description)
        self.about.setVisible(bool(self.about.text()))

    def _list_sources(self) -> None:
        rows = [(camera.name, camera.address, "camera-outline") for camera in self._cameras]
        rows.append(("Demo camera", DEMO, "flask-outline"))
        addresses = [address for _, address, _ in rows]
        if self._open and self._open[1] not in addresses:
            rows.append(self._open)
            addresses.append(self._open[1])
        listed = map(self.sources.item, range(self.sources.count()))
        if addresses != [item.data(_ADDRESS) for item in listed]:
            self.sources.clear()
            for name, address, icon in rows:
                item = QListWidgetItem(theme.icon(icon), name, self.sources)
                item.setData(_ADDRESS, address)
                item.setToolTip(parts.tip(name))
            parts.fit_rows(self.sources, least=2)
        self.sources.setCurrentRow(addresses.index(self._open[1]) if self._open else -1)

    def _choose(self, item: QListWidgetItem) -> None:
        if self._opening or not self._open or item.data(_ADDRESS) != self._open[1]:
            self.chosen.emit(item.data(_ADDRESS))


def _describe(state: SourceState) -> str:
    sentences = []
    if state.is_emva:
        sentences.append("An EMVA 1288 set.")
    if state.is_still:
        sentences.append("One image.")
    elif state.length:
        sentences.append(f"{counted(state.length, 'frame')}.")
    if skipped := state.skipped:
        sentences.append(f"{counted(len(skipped), 'other image')} left out: {skipped[0].name}")
        sentences[-1] += ", …" if len(skipped) > 1 else "."
    if state.compression:
        sentences.append(f"Compressed as {state.compression}, which removes noise.")
    return " ".join(sentences)
