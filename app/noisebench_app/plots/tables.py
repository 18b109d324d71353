"""The patch table and the list of figures."""

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPalette, QShowEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView, QTextBrowser

from noisebench.chart.layout import PATCHES
from noisebench.model.profile import Profile
from noisebench_app import summary
from noisebench_app.markup import html_table
from noisebench_app.plots.subject import Subject

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_SWATCHES = [QColor(*color) for color in PATCHES.values()]
_SWATCH_SIZE, _PADDING = 12, 7
_NAMES = [f"{number} {name}" for number, name in enumerate(PATCHES, 1)]


def _number(value: float) -> str:
    """Three digits at least, since float frames have levels far below 1."""
    return f"{value:.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"


class _PatchModel(QAbstractTableModel):
    """A row for each of the chart's patches; a level and a μ column for each channel."""

    def __init__(self) -> None:
        super().__init__()
        self._header = ["Patch"]
        self._cells: dict[tuple[int, int], tuple[str, str | None]] = {}

    def set_profile(self, profile: Profile | None) -> None:
        names, patches = (profile.channels, profile.patches) if profile else ((), ())
        header = [
            "Patch",
            *(f"{name}\nDN" for name in names),
            *(f"μ {name}\nDN²" for name in names),
        ]
        self._cells = {
            (patch.number - 1, column): (_number(value), channel.excluded)
            for patch in patches
            for index, channel in enumerate(patch.channels, 1)
            for column, value in ((index, channel.mean), (index + len(names), channel.variance))
            if patch.pixels
        }
        if header != self._header:
            self.beginResetModel()
            self._header = header
            self.endResetModel()

    def longest_cell(self) -> str:
        """Of those in the fit: a clipped patch's variance may have any number of zeros."""
        used = (text for text, excluded in self._cells.values() if not excluded)
        return max(used, key=len, default="")

    def rowCount(self, _: _Index = QModelIndex()) -> int:  # noqa: B008
        return len(_NAMES)

    def columnCount(self, _: _Index = QModelIndex()) -> int:  # noqa: B008
        return len(self._header)

    def headerData(self, section: int, _: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        named = role == _Role.DisplayRole and section < len(self._header)
        return self._header[section] if named else None

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> object:
        row, column = index.row(), index.column()
        if column == 0:
            if role == _Role.DecorationRole:
                return _SWATCHES[row]
            return _NAMES[row] if role in (_Role.DisplayRole, _Role.ToolTipRole) else None
        text, excluded = self._cells.get((row, column), ("–", None))
        if role == _Role.DisplayRole:
            return f"({text})" if excluded else text
        if role == _Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if excluded and role == _Role.ForegroundRole:
            return QApplication.palette().color(QPalette.ColorRole.PlaceholderText)
        return (
            f"Left out of the fit: {excluded}" if excluded and role == _Role.ToolTipRole else None
        )


class PatchTable(QTableView):
    """Selecting a row selects the patch. Ctrl+C copies the whole table."""

    patch_selected = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._patches = _PatchModel()
        self._shown: int | None = None
        self.setModel(self._patches)
        self.setAccessibleName("Patch table")
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.setIconSize(QSize(_SWATCH_SIZE, _SWATCH_SIZE))
        self.selectionModel().selectionChanged.connect(self._announce)

    def set_subject(self, subject: Subject) -> None:
        self._patches.set_profile(subject.profile)
        if self._patches.columnCount() > 1:
            self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
            width = self.fontMetrics().horizontalAdvance
            self.setColumnWidth(0, max(map(width, _NAMES)) + _SWATCH_SIZE + 2 * _PADDING)
            cell = max(width(self._patches.longest_cell()), width("(88.8)"))
            self.horizontalHeader().setMinimumSectionSize(cell + _PADDING)
        self._shown = subject.patch_index
        if subject.patch_index is None:
            self.clearSelection()
        elif not self.selectionModel().isRowSelected(subject.patch_index):
            self.selectRow(subject.patch_index)
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        model, columns = self._patches, range(self._patches.columnCount())
        rows = [[model.headerData(c, Qt.Orientation.Horizontal) for c in columns]]
        rows += [[model.data(model.index(r, c)) for c in columns] for r in range(len(_NAMES))]
        lines = ("\t".join(map(str, row)).replace("\n", " ") for row in rows)
        QApplication.clipboard().setText("\n".join(lines))

    def _announce(self) -> None:
        for index in self.selectionModel().selectedRows():
            if index.row() != self._shown:
                self.patch_selected.emit(index.row())


class FigureList(QTextBrowser):
    """The lines, the sensor's figures and how they were measured, as text that can be copied."""

    def __init__(self) -> None:
        super().__init__()
        self._profile: Profile | None = None
        self.setAccessibleName("Figures")
        self.setPlaceholderText("Measure, or open a profile, to see its figures.")

    def set_subject(self, subject: Subject) -> None:
        if subject.profile is not self._profile:
            self._profile = subject.profile
            self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        position = self.verticalScrollBar().value()
        tables = summary.tables(self._profile) if self._profile else []
        self.setHtml("".join(html_table(table) for table in tables))
        self.verticalScrollBar().setValue(position)
