"""What desktop users expect."""

from collections import Counter

from PySide6.QtGui import QAction, QPalette
from PySide6.QtWidgets import QTextBrowser

import noisebench


def test_every_command_is_in_a_menu_with_a_shortcut_of_its_own_and_a_tooltip(user):
    commands = [a for a in vars(user.window.commands).values() if isinstance(a, QAction)]
    in_menus = user.window.menu_actions()
    assert set(commands) <= set(in_menus)
    assert all(a.shortcut().toString() in a.toolTip() != "" for a in commands)
    keys = Counter(keys.toString() for action in in_menus for keys in action.shortcuts())
    assert len(keys) > len(commands)
    assert max(keys.values()) == 1


def test_help_lists_the_shortcuts_and_the_versions(user, places):
    user.press("F1")
    assert "Ctrl+E" in user.dialog().findChild(QTextBrowser).toPlainText()
    user.dialog().reject()
    user.window.commands.about.trigger()
    assert noisebench.__version__ in user.dialog().text()
    assert str(places.log) in user.dialog().text()
    user.dialog().reject()


def test_recent_files_the_appearance_and_the_confidence_are_remembered(start, folder, qapp):
    user = start()
    user.open(folder)
    user.press("Ctrl+]")
    confidence = user.window.stage.confidence
    user.window.commands.appearance.actions()[-1].trigger()
    user.close()

    user = start()
    assert user.window.stage.confidence == user.window.panel.subject.confidence == confidence
    assert user.window.palette().color(QPalette.ColorRole.Window).lightness() < 80
    user.window.commands.appearance.actions()[0].trigger()
    (recent,) = user.window.recent.actions()
    recent.trigger()
    user.wait(lambda: user.window.windowTitle().startswith("burst"))


def test_in_a_narrow_window_the_image_and_the_plots_take_turns(user):
    window = user.window
    assert window.stage.isVisible() == window.panel.isVisible() is True
    window.resize(960, 500)
    user.wait(lambda: not window.panel.isVisible())
    assert window.width() == 960
    user.press("Ctrl+Shift+P")
    assert (window.stage.isVisible(), window.panel.isVisible()) == (False, True)
    window.resize(1366, 768)
    user.wait(window.stage.isVisible)
