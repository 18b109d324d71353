"""Video files at their full depth, through PyAV."""

from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.video.plane import VideoPlane
from av.video.reformatter import Interpolation, VideoReformatter

from noisebench.errors import SourceError
from noisebench.image.arrays import Image, check_size
from noisebench.image.channels import as_bayer
from noisebench.image.encoding import Encoding
from noisebench.sources.base import Source
from noisebench.sources.formats.containers import is_cut_short
from noisebench.sources.formats.stored import declared_white, explained, truncated
from noisebench.sources.uniform import Uniform, is_mono

_FRAMES_TO_JUDGE_MONO = 8
_CODEC_NAMES = {"h264": "H.264", "hevc": "H.265", "mpeg4": "MPEG-4"}
# The default conversion from YUV trades a level or two for speed, which would add to the noise.
_EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


class VideoSource(Source):
    """The first video stream of a file."""

    rate: float
    """Frames per second."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.name
        with explained(path):
            if is_cut_short(path):
                raise truncated(path)
        with explained(path), self._open() as container:
            stream = container.streams.video[0]
            decoder = stream.cctx
            check_size(decoder.width, decoder.height, str(path))
            self.length = stream.frames or None
            self.rate = float(stream.average_rate or stream.guessed_rate or 25)
            if decoder.codec.lossy:
                codec = decoder.codec.canonical_name
                self.compression = _CODEC_NAMES.get(codec, codec.upper())
            if decoder.format is None:  # Not one frame could be decoded.
                raise truncated(path)
            self.encoding, pixels = _encoding(decoder.format), decoder.format
        with closing(self._decode()) as frames:
            first = next(frames, None)
        if first is None:
            raise SourceError(f"{path} holds no frames. Record it again.")
        with closing(self._decode()) as frames:
            mono = is_mono(islice(frames, _FRAMES_TO_JUDGE_MONO))
        self._uniform = Uniform(first, "frame 1", mono=mono)
        # A lossless codec does not bring back the color noise that subsampling averaged away.
        if not (self.compression or mono) and pixels.chroma_width(2) < 2:
            self.compression = f"color subsampling ({pixels.name})"

    def _open(self) -> InputContainer:
        container = av.open(self.path)
        if not container.streams.video:
            container.close()
            raise SourceError(f"{self.path} holds no video. Check that it is the file you meant.")
        return container

    def _decode(self) -> Generator[Image, None, None]:
        reformatter = VideoReformatter()
        with explained(self.path), self._open() as container:
            stream = container.streams.video[0]
            # Decoders conceal damage unless told to stop, and frame threads swallow their errors.
            stream.cctx.options = {"err_detect": "crccheck+explode"}
            for packet in container.demux(stream):
                for frame in packet.decode():
                    if packet.is_corrupt or frame.is_corrupt:
                        raise truncated(self.path)
                    yield _to_image(frame, reformatter)

    def __iter__(self) -> Iterator[Image]:
        for number, image in enumerate(self._decode(), 1):
            yield self._uniform(image, f"frame {number} of {self.path}")


def _depth(pixels: av.VideoFormat) -> int:
    if pixels.is_bayer:
        return pixels.bits_per_pixel
    return max(8, *(component.bits for component in pixels.components))


def _is_gray(pixels: av.VideoFormat) -> bool:
    return sum(not part.is_alpha for part in pixels.components) == 1 and not pixels.has_palette


def _encoding(pixels: av.VideoFormat) -> Encoding:
    bayer = as_bayer(pixels.name[6:10]) if pixels.is_bayer else None
    bits = _depth(pixels)
    return Encoding(bayer, white_level=declared_white(2**bits - 1) if bits <= 16 else None)


def _to_image(frame: av.VideoFrame, reformatter: VideoReformatter) -> Image:
    """Gray and RGB levels exactly as stored; YUV as RGB of the same depth."""
    bits, gray = _depth(frame.format), _is_gray(frame.format)
    if not frame.format.is_bayer:
        depth = "f32le" if bits > 16 else f"{bits}le" if bits > 8 else ""
        target = "gray" + depth if gray else "gbrp" + depth if depth else "rgb24"
        frame = reformatter.reformat(frame, format=target, interpolation=_EXACT)
    order = ">" if frame.format.is_big_endian else "<"
    dtype = np.dtype(order + ("f4" if bits > 16 else "u2" if bits > 8 else "u1"))
    samples = 3 if frame.format.name == "rgb24" else 1
    planes = [_levels(plane, dtype, samples) for plane in frame.planes]
    if len(planes) == 3:
        green, blue, red = planes
        return np.dstack([red, green, blue])
    return planes[0].astype(dtype.newbyteorder("="), order="C")


def _levels(plane: VideoPlane, dtype: np.dtype[Any], samples: int) -> Image:
    """A view of a plane without the padding of its rows, which a bitmap stores bottom up."""
    rows = np.asarray(plane).view(dtype).reshape(plane.height, -1)[:, : plane.width * samples]
    rows = rows[::-1] if plane.line_size < 0 else rows
    return rows.reshape(plane.height, plane.width, samples) if samples > 1 else rows
