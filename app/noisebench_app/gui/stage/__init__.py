"""The center of the window: the live image, and the edge and tone previews.

A page holds the controls and shows results. What it shows is computed on its own thread by a
`*_preview` module, which knows nothing of Qt and hands back images of the size of the screen.
"""

from noisebench_app.gui.stage.stage import Stage

__all__ = ["Stage"]
