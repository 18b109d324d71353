"""Canny's detector, which the window and the benchmarks show beside ours."""

import cv2

from noisebench.image.arrays import BoolArray, Image


def canny(display_rgb: Image, *, sigma: float, low: float, high: float) -> BoolArray:
    """OpenCV's color Canny on a uint8 image, after a Gaussian blur of `sigma` pixels.

    The thresholds are lengths of the 3×3 Sobel gradient, which is 4 for a sharp step of 1 DN.
    """
    smooth = cv2.GaussianBlur(display_rgb, (0, 0), sigma) if sigma > 0 else display_rgb
    return cv2.Canny(smooth, low, high, L2gradient=True) > 0
