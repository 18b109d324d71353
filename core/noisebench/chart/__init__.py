"""The ColorChecker: its layout, and finding it in an image."""

from noisebench.chart.layout import Chart

__all__ = ["Chart"]
