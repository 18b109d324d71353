"""Where the window keeps its own files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from platformdirs import PlatformDirs


@dataclass(frozen=True)
class Places:
    settings: Path
    autosave: Path
    log: Path

    @classmethod
    def of_user(cls) -> Self:
        folders = PlatformDirs("noisebench", appauthor=False)
        return cls(
            folders.user_config_path / "window.ini",
            folders.user_data_path / "unsaved",
            folders.user_log_path / "noisebench.log",
        )
