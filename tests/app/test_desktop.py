import sys

import pytest

from noisebench_app import desktop


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux runs without a display")
@pytest.mark.parametrize(
    ("platform", "wayland", "expected"),
    [
        ("", "", False),
        ("", "wayland-0", True),
        ("wayland;xcb", "", False),
        ("wayland;xcb", "wayland-0", True),
        ("xcb", "wayland-0", False),
        ("xcb;offscreen", "", True),
        ("vnc:size=800x600", "", True),
    ],
)
def test_with_no_x_server_another_platform_must_do(monkeypatch, platform, wayland, expected):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("QT_QPA_PLATFORM", platform)
    monkeypatch.setenv("WAYLAND_DISPLAY", wayland)
    assert desktop.has_display() == expected
