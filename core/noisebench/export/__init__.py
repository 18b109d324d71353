"""A Profile for other programs, and against limits."""
