"""Widgets that display what they are given and emit what the user does, and nothing more."""
