"""What the measurement noticed, each with its remedy."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from noisebench.model.findings import Finding
from noisebench_app.gui import theme
from noisebench_app.gui.views import parts
from noisebench_app.gui.views.notices import ICONS, Kind


class Findings(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._heading = parts.text("Findings", "heading")
        self._whose, self._none = parts.ElidedText("muted"), parts.text(role="muted")
        self._cards: list[_FindingCard] = []
        self._layout = parts.column(self._heading, self._whose, self._none)
        self.setLayout(self._layout)
        self.show_findings(None)

    @property
    def messages(self) -> list[str]:
        return [card.message.text() for card in self._cards if not card.isHidden()]

    def show_findings(
        self, findings: Sequence[Finding] | None, refusal: str | None = None, whose: str = ""
    ) -> None:
        """`None` means that nothing has been measured. `whose` names an earlier profile."""
        self._whose.setText(f"Of {whose}")
        self._whose.setVisible(bool(whose))
        rows: list[tuple[Kind, str, str]] = [("error", refusal, "")] if refusal else []
        by_severity = sorted(findings or (), key=lambda finding: finding.severity != "warning")
        rows += [(finding.severity, finding.message, finding.remedy) for finding in by_severity]
        self._heading.setText(f"Findings ({len(rows)})" if rows else "Findings")
        self._none.setText(
            "Faults of the bench show here while you measure."
            if findings is None
            else "No fault was noticed."
        )
        self._none.setVisible(not rows)
        while len(self._cards) < len(rows):
            self._cards.append(_FindingCard())
            self._layout.addWidget(self._cards[-1])
        for index, card in enumerate(self._cards):
            card.setVisible(index < len(rows))
            if index < len(rows):
                card.show_row(*rows[index])


class _FindingCard(parts.Card):
    def __init__(self) -> None:
        message, remedy = parts.text(), parts.text(role="muted")
        body = parts.column(message, remedy)
        body.setSpacing(2)
        super().__init__(theme.icon("information"), body)
        self.message, self._remedy = message, remedy

    def show_row(self, kind: Kind, message: str, remedy: str) -> None:
        self.glyph.set_icon(theme.icon(*ICONS[kind]))
        self.message.setText(message)
        self._remedy.setText(remedy)
        self._remedy.setVisible(bool(remedy))
