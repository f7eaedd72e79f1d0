"""Measures preference extraction."""
