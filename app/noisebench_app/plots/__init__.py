"""Plots of a Profile, for the window and the report."""
