"""What every user of OpenCV's readers must set first."""

import os

import cv2


def silence_opencv() -> None:
    """Stop OpenCV and its FFmpeg from logging: they print a stream's address, password and all."""
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"
