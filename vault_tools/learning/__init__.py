"""Turns what happens at work into evidence for candidates. Nothing here writes guidance."""
