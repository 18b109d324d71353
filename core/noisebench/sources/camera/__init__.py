"""Cameras attached to this computer, through OpenCV."""
