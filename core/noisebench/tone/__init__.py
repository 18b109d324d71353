"""Tone mapping that compensates for noise."""
