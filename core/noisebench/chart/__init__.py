"""The ColorChecker: its layout, and finding it in an image."""

from noisebench.chart.finder import find_chart, follow_chart
from noisebench.chart.layout import Chart

__all__ = ["Chart", "find_chart", "follow_chart"]
