"""Edges at a stated confidence."""
