"""What people use instead, with the usual settings.

As a script it is the command line's peer: `peers.py JOB OUTPUT_FOLDER FILE...`. So it imports
only what such a script would.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

GAMMA = 3


def accumulate(frames):
    total = squares = None
    for frame in frames:
        if total is None:
            total, squares = np.zeros((2, *frame.shape), np.float32)
        cv2.accumulate(frame, total)
        cv2.accumulateSquare(frame, squares)


def find_chart(bgr):
    detector = cv2.mcc.CCheckerDetector.create()
    detector.setColorChartType(cv2.mcc.MCC24)
    return detector.process(bgr, 1)


def estimate_sigma(image):
    from skimage import restoration

    return restoration.estimate_sigma(image, channel_axis=2 if image.ndim == 3 else None)


def canny(image):
    return cv2.Canny(cv2.GaussianBlur(image, (5, 5), 1.4), 50, 150)


def tonemap(linear):
    return cv2.createTonemap(GAMMA).process(linear)


def non_local_means(image):
    """With smaller windows than OpenCV's default 7 and 21, which take twice as long."""
    return cv2.fastNlMeansDenoising(image, None, 5, 5, 15)


def main(job, output, *paths):
    images = (cv2.imread(path, cv2.IMREAD_ANYCOLOR) for path in paths)  # As 8 bits.
    if job == "calibrate":
        accumulate(images)
        return
    for index, image in enumerate(images):
        target = Path(output, f"{index}.png")
        if job == "estimate":
            print(estimate_sigma(image))
        elif job == "edges":
            cv2.imwrite(target, canny(image))
        else:
            cv2.imwrite(target, cv2.convertScaleAbs(tonemap(np.float32(image)), alpha=255))


if __name__ == "__main__":
    main(*sys.argv[1:])
