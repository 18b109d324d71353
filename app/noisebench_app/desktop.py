"""Whether Qt can run here. It aborts the process when it cannot, so ask first."""

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from noisebench.errors import NoisebenchError

_DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 fonts-dejavu-core libxkbcommon-x11-0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)
_FEDORA_PACKAGES = (
    "libglvnd-egl libglvnd-glx glib2 dbus-libs fontconfig dejavu-sans-fonts libxkbcommon-x11 "
    "xcb-util-cursor xcb-util-wm xcb-util-keysyms"
)
INSTALL_ADVICE = (
    f"On Debian or Ubuntu, run:\n  sudo apt-get install {_DEBIAN_PACKAGES}\n"
    f"On Fedora, run:\n  sudo dnf install {_FEDORA_PACKAGES}"
)


def has_display() -> bool:
    return sys.platform != "linux" or _platform() is not None


def require_libraries(platform: str | None = None) -> None:
    """Refuse, with the line that installs them, if Qt's platform plugin lacks system libraries."""
    package = find_spec("PySide6")
    if sys.platform != "linux" or not (package and package.origin):
        return
    plugins = Path(package.origin).parent / "Qt" / "plugins" / "platforms"
    try:
        for plugin in plugins.glob(f"libq{platform or _platform()}.so"):
            ctypes.CDLL(str(plugin))
    except OSError as error:
        raise NoisebenchError(f"Qt lacks a system library ({error}).\n{INSTALL_ADVICE}") from error


def _platform() -> str | None:
    """The first that has its display, of those that Qt will try: "name[:options];name..."."""
    entries = (os.environ.get("QT_QPA_PLATFORM") or "wayland;xcb").split(";")
    return next(filter(_can_show, (entry.partition(":")[0] for entry in entries)), None)


def _can_show(platform: str) -> bool:
    if platform == "xcb":
        return bool(os.environ.get("DISPLAY")) and _x_server_answers()
    return not platform.startswith("wayland") or bool(os.environ.get("WAYLAND_DISPLAY"))


def _x_server_answers() -> bool:
    """DISPLAY often outlives its server, as in a terminal multiplexer."""
    try:
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError:
        return True  # `require_libraries` will say what to install.
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not failed
