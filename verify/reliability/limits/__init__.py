"""The stated limits, and how cost grows with size."""
