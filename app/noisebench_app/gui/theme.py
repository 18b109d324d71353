"""The look of the window: neutral grays that do not tint the image, light or dark."""

from importlib.resources import files
from typing import Literal

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

Appearance = Literal["desktop", "light", "dark"]
Tone = Literal["text", "muted", "on accent", "accent", "good", "warning", "error"]

RESOURCES = files("noisebench_resources")

_SCHEMES = {
    "desktop": Qt.ColorScheme.Unknown,
    "light": Qt.ColorScheme.Light,
    "dark": Qt.ColorScheme.Dark,
}
_Role = QPalette.ColorRole
# Each pair is (light, dark).
_ROLES = {
    (_Role.Window,): ("#ececec", "#2b2b2b"),
    (_Role.Base, _Role.ToolTipBase): ("#ffffff", "#1f1f1f"),
    (_Role.AlternateBase,): ("#f5f5f5", "#262626"),
    (_Role.Button,): ("#f8f8f8", "#3a3a3a"),
    (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText): ("#1c1c1c", "#e6e6e6"),
    (_Role.PlaceholderText,): ("#666666", "#a0a0a0"),
    (_Role.Light,): ("#ffffff", "#4a4a4a"),
    (_Role.Midlight,): ("#dedede", "#404040"),
    (_Role.Mid,): ("#c2c2c2", "#505050"),
    (_Role.Dark,): ("#8e8e8e", "#161616"),
    (_Role.Shadow,): ("#606060", "#0c0c0c"),
    (_Role.Highlight, _Role.Accent): ("#1f6fd0", "#2f74c9"),
    (_Role.HighlightedText, _Role.BrightText): ("#ffffff", "#ffffff"),
    (_Role.Link,): ("#1a62ba", "#74b0f8"),
}
_DISABLED = ("#a0a0a0", "#707070")
_TONES: dict[Tone, tuple[str, str]] = {
    "text": ("#333333", "#dcdcdc"),
    "muted": ("#777777", "#999999"),
    "on accent": ("#ffffff", "#ffffff"),
    "accent": ("#1a62ba", "#74b0f8"),
    "good": ("#1d8042", "#5cc98a"),
    "warning": ("#b26a00", "#f0b040"),
    "error": ("#c62828", "#f47c7c"),
}
# Icons hold these very objects, so recoloring them recolors every icon.
_colors = {tone: QColor(light) for tone, (light, _) in _TONES.items()}


def apply(app: QApplication, appearance: Appearance = "desktop") -> None:
    """Give `app` its style, palette and icon. Call it again to change the appearance."""
    app.styleHints().setColorScheme(_SCHEMES[appearance])  # For title bars and native dialogs.
    desktop_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = desktop_is_dark if appearance == "desktop" else appearance == "dark"
    palette = QPalette()
    for roles, pair in _ROLES.items():
        for role in roles:
            palette.setColor(role, QColor(pair[dark]))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(_DISABLED[dark]))
    for tone, pair in _TONES.items():
        _colors[tone].setRgb(QColor(pair[dark]).rgb())
    app.setStyleSheet("")  # A style sheet keeps the palette that it was set under.
    app.setStyle("Fusion")
    app.setPalette(palette)
    app.setStyleSheet((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    app.setWindowIcon(QIcon(str(RESOURCES / "noisebench.svg")))


def color(tone: Tone) -> QColor:
    """A color that reads well on the window in the present appearance."""
    return QColor(_colors[tone])


def icon(name: str, tone: Tone = "text") -> QIcon:
    """A Material Design icon, such as "camera", that follows the appearance."""
    drawn: QIcon = qtawesome.icon(
        f"mdi6.{name}",
        color=_colors[tone],
        color_selected=_colors["on accent"],
        color_disabled=QColor(128, 128, 128, 150),
    )
    return drawn
