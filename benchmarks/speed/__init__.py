"""How fast every feature is, beside a peer timed in the same run. It needs a quiet machine."""
