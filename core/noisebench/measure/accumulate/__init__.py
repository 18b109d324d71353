"""From frames to per-pixel sums of their noise, in constant memory."""
