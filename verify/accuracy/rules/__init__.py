"""Measures what an import makes of real instruction files."""
