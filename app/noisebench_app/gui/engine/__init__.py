"""The threads behind the window, free of Qt.

A `Feed` reads one source. Previews take its latest frame from a `Slot`; a `Job` takes every
frame through a `Tap`. Each feed and job has slots of its own, so a stale result has nowhere to go.
"""
