"""Measures the resident process against its targets for speed and memory."""
