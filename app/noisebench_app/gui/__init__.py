"""The window.

`views` only display and emit; `engine` runs the threads and knows nothing of Qt; `control` joins
the two; `stage` is the image with its previews.
"""

from typing import Any


def run(source: str | None = None, **open_options: Any) -> int:
    """Open the window on `source`, by default the demo camera, and return the exit code.

    `open_options` are those of `open_source`.
    """
    from noisebench_app.gui.launch import launch

    return launch(source, **open_options)
