"""Questions to the user. None waits for its answer: the stream runs on behind it."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QInputDialog, QWidget

from noisebench.sources import IMAGE_SUFFIXES, VIDEO_SUFFIXES

PROFILES = "Noisebench profile (*.json)"

_ANY_FILE = "All files (*)"


def open_frames(parent: QWidget, then: Callable[[str], object]) -> None:
    patterns = " ".join(f"*{suffix}" for suffix in sorted({*IMAGE_SUFFIXES, *VIDEO_SUFFIXES}))
    open_files(parent, "Open a file", f"Images, videos and descriptors ({patterns} *.txt)", then)


def open_files(
    parent: QWidget, title: str, kind: str, then: Callable[[str], object], *, many: bool = False
) -> None:
    """Call `then` with each file that is chosen."""
    dialog = QFileDialog(parent, title)
    dialog.setFileMode(
        QFileDialog.FileMode.ExistingFiles if many else QFileDialog.FileMode.ExistingFile
    )
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.setNameFilters([kind, _ANY_FILE])
    dialog.filesSelected.connect(lambda paths: [then(path) for path in paths])
    show(dialog)


def open_folder(parent: QWidget, title: str, then: Callable[[str], object]) -> None:
    dialog = QFileDialog(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.fileSelected.connect(then)
    show(dialog)


def save_file(
    parent: QWidget, title: str, stem: str, kinds: Mapping[str, str], then: Callable[[Path], object]
) -> None:
    """`kinds` gives each name filter its suffix, which is added before asking to overwrite."""
    dialog = QFileDialog(parent, title)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(kinds))
    dialog.setDefaultSuffix(next(iter(kinds.values())))
    dialog.selectFile(stem + next(iter(kinds.values())))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kinds[kind]))
    dialog.fileSelected.connect(lambda path: then(Path(path)))
    show(dialog)


def ask_text(parent: QWidget, title: str, question: str, then: Callable[[str], object]) -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(question)
    dialog.textValueSelected.connect(then)
    show(dialog)


def show(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()
