"""Frames, and files of them written by other programs than ours."""

import av
import numpy as np
import tifffile

from noisebench.sources import open_source


def noise(shape, top=255, seed=0):
    dtype = np.uint8 if top < 256 else np.uint16
    return np.random.default_rng(seed).integers(0, top, shape, dtype, endpoint=True)


def read_all(what, **options):
    with open_source(what, **options) as source:
        return np.array(list(source))


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def cut(path, share):
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])


def encode_video(path, frames, codec, given, stored=None, **options):
    with av.open(path, "w", container_options=options) as container:
        stream = container.add_stream(codec, rate=30)
        stream.cctx.height, stream.cctx.width = frames[0].shape[:2]
        stream.cctx.pix_fmt = stored or given
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format=given)))
        container.mux(stream.encode())
    return path


def write_dng(path, mosaic, pattern="GRBG", black=64, white=4000):
    tags = [
        (33421, "H", 2, (2, 2)),
        (33422, "B", 4, bytes("RGB".index(color) for color in pattern)),
        (50706, "B", 4, bytes([1, 4, 0, 0])),
        (50708, "s", 0, "Test camera"),
        (50714, "H", 1, black),
        (50717, "H", 1, white),
    ]
    tifffile.imwrite(path, mosaic, photometric="cfa", extratags=tags, metadata=None)
    return path
