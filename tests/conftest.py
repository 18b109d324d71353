import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of real captures."""
    if not os.environ.get("NOISEBENCH_DATA"):
        pytest.skip("NOISEBENCH_DATA does not name the folder of real captures")
    return Path(os.environ["NOISEBENCH_DATA"])
