"""Two things that every user of OpenCV's readers needs."""

import os

import cv2


def silence_opencv() -> None:
    """Stop OpenCV and its FFmpeg from logging: they print a stream's address, password and all."""
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"


def fourcc_name(code: float) -> str:
    """A four-character code as `VideoCapture.get` returns it, as text; empty if it is none."""
    name = (int(code) & 0xFFFFFFFF).to_bytes(4, "little").decode("latin-1").strip("\0 ")
    return name if name.isascii() and name.isalnum() else ""


def fourcc_code(name: str) -> int:
    return int.from_bytes(name.ljust(4).encode(), "little")
