import pytest

from noisebench_app.gui.stage import Stage
from tests.app.stage.bench import Bench


@pytest.fixture
def bench(qtbot):
    stage = Stage()
    qtbot.addWidget(stage)
    stage.resize(700, 620)
    with qtbot.waitActive(stage):
        stage.show()
        stage.activateWindow()
    yield Bench(stage, qtbot)
    stage.shutdown()
