"""Frames into a video file: lossless FFV1, or H.264 that any player shows."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np

from noisebench.image.arrays import Image

# (dtype, dimensions) -> (the array's pixel format, FFV1's)
_FORMATS = {
    ("uint8", 2): ("gray", "gray"),
    ("uint8", 3): ("rgb24", "bgr0"),
    ("uint16", 2): ("gray16le", "gray16le"),
    ("uint16", 3): ("rgb48le", "gbrp16le"),
}
_BT601 = 6  # The matrix by which frames are converted; untagged, players guess from the size.


def encode(path: Path, first: Image, rest: Iterator[Image], rate: float) -> None:
    given, lossless = _FORMATS[first.dtype.name, first.ndim]
    for_players = path.suffix.lower() in (".mp4", ".mov")
    # H.264 stores color in 2×2 blocks, so an odd size gains a row or column.
    padding = [(0, size % 2 if for_players else 0) for size in first.shape[:2]]
    padding += [(0, 0)] * (first.ndim - 2)
    with av.open(path, "w") as container:
        stream = container.add_stream(
            "libx264" if for_players else "ffv1",
            rate=Fraction(rate).limit_denominator(1001),
            options={"crf": "16", "preset": "veryfast"} if for_players else {},
        )
        encoder = stream.cctx
        encoder.height, encoder.width = np.pad(first, padding).shape[:2]
        encoder.pix_fmt = "yuv420p" if for_players else lossless
        if for_players:
            encoder.colorspace = _BT601
        for image in chain([first], rest):
            frame = av.VideoFrame.from_ndarray(np.pad(image, padding, "edge"), format=given)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
