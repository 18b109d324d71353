"""From frames, or from one image, to a Profile."""
