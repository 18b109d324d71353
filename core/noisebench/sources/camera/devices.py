"""Listing the attached cameras, and opening one."""

import sys
from pathlib import Path
from typing import NamedTuple

import cv2

from noisebench.errors import SourceError
from noisebench.sources.base import Camera
from noisebench.sources.camera.device import DeviceCamera
from noisebench.sources.camera.driver import Driver
from noisebench.sources.opencv import silence_opencv

# DirectShow, because Media Foundation reports defaults for settings and hides its use of MJPEG.
_BACKEND = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)


class CameraInfo(NamedTuple):
    name: str
    address: str
    """What `open_source` takes."""


def list_cameras() -> list[CameraInfo]:
    """The attached cameras, without opening any."""
    silence_opencv()
    return [
        CameraInfo(device.cam_name or f"Camera {device.cam_idx}", _address(str(device.cam_idx)))
        for device in cv2.videoio_registry.enumerateDevices(_BACKEND)
    ]


def open_camera(index_or_device: str) -> Camera:
    address = _address(index_or_device)
    names = {camera.address: camera.name for camera in list_cameras()}
    if _BACKEND == cv2.CAP_V4L2:
        from noisebench.sources.camera.v4l2 import V4l2Driver

        # /dev/v4l/by-id/ holds links that keep their names when cameras are plugged anew.
        return DeviceCamera(V4l2Driver(address), names.get(str(Path(address).resolve()), address))
    if address not in names:
        raise SourceError(
            f"There is no camera {address}. "
            "Plug it in; `noisebench cameras` lists the attached ones."
        )
    return DeviceCamera(Driver(cv2.VideoCapture(int(address), _BACKEND)), names[address])


def _address(index_or_device: str) -> str:
    numbered = _BACKEND == cv2.CAP_V4L2 and index_or_device.lstrip("-").isdigit()
    return f"/dev/video{index_or_device}" if numbered else index_or_device
