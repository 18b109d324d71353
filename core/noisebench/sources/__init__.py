"""Cameras, streams and files, as images."""
