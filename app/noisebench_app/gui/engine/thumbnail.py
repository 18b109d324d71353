"""A small picture of the bench, since a day's full frames would fill the memory."""

import cv2

from noisebench.chart.layout import Chart
from noisebench.image.display import to_display
from noisebench.image.encoding import Picture

_LONGEST_SIDE = 720


def thumbnail(picture: Picture, chart: Chart | None) -> tuple[Picture, Chart | None]:
    """`picture` as displayed but smaller, and `chart` where it lies in that."""
    rgb = to_display(*picture, balance=True)
    height, width = rgb.shape[:2]
    scale = min(1, _LONGEST_SIDE / max(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    small = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)
    return Picture(small), chart and Chart(chart.centers * scale, chart.visible)
