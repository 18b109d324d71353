"""Cameras, streams and files, as images."""

from noisebench.sources.base import Camera, Source
from noisebench.sources.camera.devices import CameraInfo, list_cameras
from noisebench.sources.emva import EmvaPoint, EmvaSource
from noisebench.sources.folder import FolderSource
from noisebench.sources.formats.dumps import RawLayout
from noisebench.sources.formats.reader import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from noisebench.sources.formats.writer import depths, write_image, write_video
from noisebench.sources.listing import list_images
from noisebench.sources.opening import open_source, read_image, read_picture
from noisebench.sources.recording import Recorder
from noisebench.sources.redaction import redact

__all__ = [
    "IMAGE_SUFFIXES",
    "VIDEO_SUFFIXES",
    "Camera",
    "CameraInfo",
    "EmvaPoint",
    "EmvaSource",
    "FolderSource",
    "RawLayout",
    "Recorder",
    "Source",
    "depths",
    "list_cameras",
    "list_images",
    "open_source",
    "read_image",
    "read_picture",
    "redact",
    "write_image",
    "write_video",
]
